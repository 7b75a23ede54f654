"""Writes the .npz files beside it: small networks that scikit-learn trained."""

import warnings
import zipfile
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

warnings.simplefilter("ignore", ConvergenceWarning)
random = np.random.default_rng(0)
X = pd.DataFrame({"área": random.normal(100, 20, 500), "rooms": random.integers(1, 6, 500)})
y = 50 + 2 * np.abs(X["área"] - 100) + 10 * X["rooms"]


def train(name: str, scaler: StandardScaler | None, scale_target: bool = False, **settings: Any) -> None:
    mlp = MLPRegressor(solver="lbfgs", max_iter=300, random_state=0, **settings)
    centre, spread = (y.mean(), y.std()) if scale_target else (0, 1)
    pipeline = make_pipeline(scaler, mlp).fit(X, (y - centre) / spread)
    scaling = dict(mean=scaler.mean_, scale=scaler.scale_) if scaler else {}
    if scale_target:
        scaling |= dict(target_mean=centre, target_scale=spread)
    np.savez(name, *mlp.coefs_, *mlp.intercepts_, activation=mlp.activation, columns=list(X.columns),
             rows=X[:5].astype(float), predictions=centre + spread * pipeline.predict(X[:5]), **scaling)


train("relu", StandardScaler(), scale_target=True, hidden_layer_sizes=(6,))
train("deep", StandardScaler(), hidden_layer_sizes=(8, 4))
train("tanh", StandardScaler(), scale_target=True, hidden_layer_sizes=(2, 2), activation="tanh")
train("logistic", StandardScaler(), scale_target=True, hidden_layer_sizes=(1,), activation="logistic")
train("unscaled", None, hidden_layer_sizes=(2,), activation="identity")
# These two predict otherwise than their arrays say.
train("poisson", StandardScaler(), hidden_layer_sizes=(3,), loss="poisson")
train("uncentred", StandardScaler(with_mean=False), hidden_layer_sizes=(3,))

with zipfile.ZipFile("version3.npz", "w") as archive:
    for name, values in np.load("relu.npz").items():
        with archive.open(name + ".npy", "w") as entry:
            np.lib.format.write_array(entry, values, version=(3, 0))
