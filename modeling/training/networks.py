"""The Keras networks: the MLP and the autoencoder, each with one hidden layer."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Either would make sums vary from run to run, or from machine to machine.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")

import keras
import numpy as np
import tensorflow as tf

from modeling.arrays import Floats

BATCH = 256

tf.get_logger().setLevel("ERROR")  # each new network is traced anew, as it should be


def start(seed: int) -> None:
    keras.backend.clear_session()
    keras.utils.set_random_seed(seed)
    tf.config.experimental.enable_op_determinism()


def fit(model: keras.Model, loss: object, steps: int, seed: int, *arrays: Floats) -> keras.Model:
    """A fixed number of Adam steps, so that time does not grow with the cohort."""
    rate = keras.optimizers.schedules.CosineDecay(0.01, steps)
    model.compile(keras.optimizers.Adam(rate), loss, steps_per_execution=100, jit_compile=False)
    rows = np.random.default_rng(seed).integers(len(arrays[0]), size=(steps, BATCH))
    tensors = [tf.constant(array, tf.float32) for array in arrays]
    batches = tf.data.Dataset.from_tensor_slices(rows).map(
        lambda batch: tuple(tf.gather(tensor, batch) for tensor in tensors)
    )
    model.fit(batches, shuffle=False, verbose=0)
    return model


def fit_mlp(
    columns: Floats,
    died: Floats,
    weight: Floats,
    signs: Floats,
    *,
    units: int,
    penalty: float,
    seed: int,
    steps: int = 1000,
) -> keras.Model:
    """Outputs log-odds that rise with each column of sign 1 and fall with each of sign -1."""
    start(seed)
    sign = tf.constant(signs[:, None], tf.float32)

    def directed(kernel: tf.Tensor) -> tf.Tensor:
        return tf.where(kernel * sign < 0, 0.0, kernel)

    l2 = keras.regularizers.L2(penalty)
    prior = keras.initializers.Constant(float(np.log(died.mean() / (1 - died.mean()))))
    model = keras.Sequential(
        [
            keras.Input((columns.shape[1],)),
            keras.layers.Dense(
                units,
                "tanh",
                bias_initializer=keras.initializers.RandomNormal(stddev=0.7),
                kernel_regularizer=l2,
                kernel_constraint=directed,
            ),
            keras.layers.Dropout(0.1),
            keras.layers.Dense(
                1,
                kernel_initializer=keras.initializers.Constant(0.1),
                bias_initializer=prior,
                kernel_regularizer=l2,
                kernel_constraint=keras.constraints.NonNeg() if signs.any() else None,
            ),
        ]
    )
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    return fit(model, loss, steps, seed, columns, died[:, None], weight)


def fit_autoencoder(
    shown: Floats, target: Floats, *, units: int, seed: int, steps: int = 1000
) -> keras.Model:
    """Learns to give back `target` from `shown`, which is `target` with some values hidden."""
    start(seed)
    width = target.shape[1]
    layers = [keras.Input((width,)), keras.layers.Dense(units, "tanh"), keras.layers.Dense(width)]
    return fit(keras.Sequential(layers), "mse", steps, seed, shown, target)


def predict(model: keras.Model, rows: Floats) -> Floats:
    return np.asarray(model(rows.astype(np.float32), training=False), dtype=float)
