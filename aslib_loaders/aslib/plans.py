"""Plans in the form of the 2017 Open Algorithm Selection Challenge."""

import json
from collections import Counter
from typing import Any

from alors.errors import InputError, listing
from alors.support.files import PathLike
from alors.tables.archives import existing, read_text


def read_plans(source: PathLike) -> dict[str, Any]:
    """`{instance: plan}` from a JSON file. The scorer checks each plan."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
            raise InputError(f"{source} has more than one plan for {listing(repeated)}")
        return dict(pairs)

    try:
        plans = json.loads(read_text(existing(source)), object_pairs_hook=once_each, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: not JSON ({error.msg})") from error
    except RecursionError:
        raise InputError(f"{source} is nested too deeply to hold plans") from None
    if not isinstance(plans, dict) or not plans:
        raise InputError(f'{source} must hold plans, as in {{"instance": ["step", ["algorithm", 10], "algorithm"]}}')
    return plans
