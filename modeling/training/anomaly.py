"""Fit the autoencoder on survivors, and choose its threshold on patients it has not seen."""

from dataclasses import replace

import numpy as np
from sklearn.model_selection import train_test_split

from modeling.arrays import Floats
from modeling.autoencoder import Autoencoder, Standardiser
from modeling.training.fitting import Fitted, Job
from modeling.training.members import must_agree
from modeling.training.methods import f1_cutoff
from modeling.training.scaling import skewed, spread_of

VALIDATION_SHARE = 0.3
# The best F1 alone would flag a third of a ward, and a flag that common is ignored.
MOST_SURVIVORS_FLAGGED = 0.05
INPUTS_PER_UNIT = 5
MOST_HIDDEN = 0.6


def fit_anomaly(fitted: Fitted, job: Job) -> tuple[Standardiser, Autoencoder]:
    from modeling.training import networks  # TensorFlow takes seconds to import

    train, validation = train_test_split(
        np.arange(len(fitted.died)),
        test_size=VALIDATION_SHARE,
        stratify=fitted.died,
        random_state=job.seed,
    )
    survivors = fitted.filled[train[fitted.died[train] == 0]]
    logged = skewed(survivors)
    step = np.array([10.0**-feature.precision for feature in fitted.features.values()])
    # An assay more sensitive than the cohorts' must not make a low, healthy result look strange.
    detectable = np.maximum(np.quantile(survivors, 0.005, axis=0), step)
    rises = np.array([feature.direction == "higher" for feature in fitted.features.values()])
    least = np.where(logged, np.where(rises, detectable, step), -np.inf)
    values = np.maximum(survivors, least)
    np.log(values, out=values, where=logged)
    standardiser = Standardiser(
        logged, least, values.mean(axis=0), spread_of(values, fitted.features)
    )

    random = np.random.default_rng(job.seed)

    def with_gaps(scaled: Floats) -> Floats:
        """Hidden at random, so that the error says nothing of which tests were ordered."""
        share = random.uniform(0, MOST_HIDDEN, (len(scaled), 1))
        return np.where(random.random(scaled.shape) < share, np.nan, scaled)

    target = np.tile(standardiser.scaled(survivors), (4, 1))
    shown = np.nan_to_num(with_gaps(target))
    units = max(1, target.shape[1] // INPUTS_PER_UNIT)
    model = networks.fit_autoencoder(
        shown, target, units=units, seed=job.seed, steps=job.recipe.steps
    )
    encoder, encoder_bias, decoder, decoder_bias = model.get_weights()
    autoencoder = Autoencoder(encoder, encoder_bias, decoder, decoder_bias, np.array(np.inf))
    must_agree(autoencoder.reconstruct(shown[:500]), networks.predict(model, shown[:500]))

    died = fitted.died[validation]
    scores = autoencoder.errors(with_gaps(standardiser.scaled(fitted.filled[validation]))).sum(1)
    lowest = np.quantile(scores[died == 0], 1 - MOST_SURVIVORS_FLAGGED)
    threshold = max(f1_cutoff(died, scores), float(lowest))
    return standardiser, replace(autoencoder, threshold=np.array(threshold))
