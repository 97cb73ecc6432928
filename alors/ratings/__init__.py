"""Selection of a recommender algorithm for each rating, after Collins, Tkaczyk and Beel (2018).

The plots of a study are in `alors.ratings.figures`.
"""

from alors.ratings._data import Ratings
from alors.ratings._experiments import Study, study
from alors.ratings._pool import Pool
from alors.ratings._recommender import Recommender
from alors.ratings._selectors import AlorsPerRating, BestPerGroup, LinearMetaLearner, RatingSelector
from alors.ratings._table import ErrorTable

__all__ = [
    "AlorsPerRating",
    "BestPerGroup",
    "ErrorTable",
    "LinearMetaLearner",
    "Pool",
    "RatingSelector",
    "Ratings",
    "Recommender",
    "Study",
    "study",
]
