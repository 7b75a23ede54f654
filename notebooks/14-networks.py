"""Writes the two networks that notebook 14 reads. Run it in this folder."""

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

orders = pd.read_csv("../datasets/data/deliveries.csv.gz").head(4000)
X, y = orders.drop(columns=["day", "delivery_time"]), orders["delivery_time"]

for path, layers in {"14-shallow.npz": (32,), "14-deep.npz": (16, 16)}.items():
    scaler = StandardScaler()
    mlp = MLPRegressor(hidden_layer_sizes=layers, alpha=3, learning_rate_init=0.01, max_iter=1000, random_state=0)
    pipeline = make_pipeline(scaler, mlp).fit(X, y)
    np.savez(path, *mlp.coefs_, *mlp.intercepts_, activation=mlp.activation, columns=list(X.columns),
             mean=scaler.mean_, scale=scaler.scale_, rows=X[:5].astype(float), predictions=pipeline.predict(X[:5]))
