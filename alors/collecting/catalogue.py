"""The configurations that a search can try, as points whose distances say how alike they are."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from alors.collecting.strategy import Configuration
from alors.collecting.variation import Variation

if TYPE_CHECKING:
    from ConfigSpace import ConfigurationSpace

DEFAULT = "default"  # the name of the only member, where the user names none
_MEMBER_RELEVANCE = 1.5
_TOTAL_RELEVANCE = 2.0  # Before any runs, a member's parameters share this equally.
_MOST_MEMBERS_PROPOSED = 300


class Proposal(NamedTuple):
    """A configuration that could be tried. A member as it stands has no vector."""

    member: str
    vector: np.ndarray | None
    point: np.ndarray


class Catalogue:
    """The members, and the configurations of theirs that have a name. A member's default has the member's own.

    Parameters
    ----------
    spaces : mapping
        The ConfigurationSpace of each member that has parameters.
    described : DataFrame, optional
        Members × features, such as the parameters of the columns of a table.

    Attributes
    ----------
    tuned : dict of str to Configuration
        The configurations that are not defaults.
    """

    def __init__(
        self,
        members: Iterable[str],
        spaces: Mapping[str, "ConfigurationSpace"] | None = None,
        described: pd.DataFrame | None = None,
    ) -> None:
        self.members = sorted(members)
        self.tuned: dict[str, Configuration] = {}
        variations = {member: Variation(space) for member, space in sorted((spaces or {}).items())}
        self.variations = {member: each for member, each in variations.items() if each.width}
        member_points, relevance = _member_points(self.members, described)
        self._places = {}
        for member, variation in self.variations.items():
            self._places[member] = slice(len(relevance), len(relevance) + variation.width)
            relevance = np.append(relevance, np.full(variation.width, _TOTAL_RELEVANCE / max(variation.size, 4)))
        self.usual_relevance = relevance
        self._first_parameter = member_points.shape[1]
        padded = np.pad(member_points, [(0, 0), (0, len(relevance) - member_points.shape[1])])
        self._points = dict(zip(self.members, padded, strict=True))
        self._vectors = {member: variation.default() for member, variation in self.variations.items()}
        self.defaults = {member: each.values(each.default()) for member, each in variations.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._points

    def member_of(self, name: str) -> str:
        return self.tuned[name].member if name in self.tuned else name

    def parameters(self, name: str) -> dict[str, Any]:
        """Those of a tuned configuration, or the defaults of a member that has any."""
        return dict(self.tuned[name].parameters if name in self.tuned else self.defaults[name])

    def points(self, names: Sequence[str]) -> np.ndarray:
        return np.array([self._points[name] for name in names]).reshape(len(names), len(self.usual_relevance))

    def changes(self, points: np.ndarray) -> np.ndarray:
        """How many parameters differ from their defaults."""
        return np.count_nonzero(points[:, self._first_parameter :], axis=1)

    def add(self, configuration: Configuration) -> None:
        """Take in a configuration, unless it does not lie in its member's space."""
        name, member, parameters = configuration
        vector = self.variations[member].vector(parameters) if member in self.variations else None
        if vector is not None and name not in self:
            self.tuned[name] = configuration
            self._vectors[name] = vector
            self._points[name] = self._points_of(member, vector[None])[0]

    def named(self, proposal: Proposal) -> str | None:
        """Take in a proposal. Its name depends only on its parameters, and is None if rounding made them invalid."""
        if proposal.vector is None:
            return proposal.member
        parameters = self.variations[proposal.member].values(proposal.vector)
        digest = hashlib.sha256(json.dumps(parameters, sort_keys=True, default=str).encode()).hexdigest()
        name = f"{'tuned' if proposal.member == DEFAULT else proposal.member}-{digest[:8]}"
        self.add(Configuration(name, proposal.member, parameters))
        return name if name in self else None

    def proposals(
        self, parents: Sequence[str], known: Sequence[str], relevance: np.ndarray, rng: np.random.Generator
    ) -> list[Proposal]:
        """The members that are not among the known configurations, and new children of the parents."""
        others = rng.permutation(sorted(set(self.members).difference(known)))[:_MOST_MEMBERS_PROPOSED].tolist()
        proposals = [Proposal(member, None, self._points[member]) for member in others]
        taken = {self._points[name].tobytes() for name in (*known, *self.variations)}
        for child in self._children(parents, relevance, rng):
            if (key := child.point.tobytes()) not in taken:
                taken.add(key)
                proposals.append(child)
        return proposals

    def _children(self, parents: Sequence[str], relevance: np.ndarray, rng: np.random.Generator) -> Iterable[Proposal]:
        by_member = defaultdict(list)
        for name in filter(self._vectors.__contains__, parents):
            by_member[self.member_of(name)].append(self._vectors[name])
        for member, vectors in by_member.items():
            children = self.variations[member].children(np.array(vectors), relevance[self._places[member]], rng)
            for vector, point in zip(children, self._points_of(member, children), strict=True):
                yield Proposal(member, vector, point)

    def _points_of(self, member: str, vectors: np.ndarray) -> np.ndarray:
        points = np.tile(self._points[member], (len(vectors), 1))
        points[:, self._places[member]] = self.variations[member].points(vectors) + 0.0  # which makes −0 into 0
        return points


def _member_points(members: list[str], described: pd.DataFrame | None) -> tuple[np.ndarray, np.ndarray]:
    """The members' coordinates, and the relevance that each is expected to have."""
    varying = [] if described is None else [each for _, each in described.loc[members].items() if _varies(each)]
    if not varying:
        return np.eye(len(members)), np.full(len(members), _MEMBER_RELEVANCE)
    points = np.hstack([_coordinates(feature) for feature in varying])
    return points, np.full(points.shape[1], _TOTAL_RELEVANCE / max(len(varying), 4))


def _varies(feature: pd.Series) -> bool:
    return feature.nunique(dropna=False) > 1


def _coordinates(feature: pd.Series) -> np.ndarray:
    """A number's rank among its values, from 0 to 1. Any two categories lie a distance of 1 apart."""
    if not pd.api.types.is_numeric_dtype(feature):
        return pd.get_dummies(feature.astype(str)).to_numpy(float) / np.sqrt(2)
    ranks = (feature.rank(method="dense") - 1) / max(feature.nunique() - 1, 1)
    return np.column_stack([ranks.fillna(0.5), *([feature.isna()] if feature.hasnans else [])]).astype(float)
