"""Selection of a recommender algorithm for each rating, after Collins, Tkaczyk and Beel (2018).

The plots of a study are in `alors.ratings.figures`.
"""

from alors.ratings.data import Ratings
from alors.ratings.experiments import Study, study
from alors.ratings.pool import Pool
from alors.ratings.recommender import Recommender
from alors.ratings.selectors import AlorsPerRating, BestPerGroup, LinearMetaLearner, RatingSelector
from alors.ratings.table import ErrorTable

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
