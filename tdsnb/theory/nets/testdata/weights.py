"""Writes weights.npz: one network in the forms that Python's libraries save."""

import numpy as np

random = np.random.default_rng(0)
first, second = random.normal(size=(4, 3)), random.normal(size=(1, 4))
first_bias, second_bias = random.normal(size=4), random.normal(size=1)
x = random.normal(size=(5, 3))
image, kernel = random.normal(size=(7, 6)), random.normal(size=(3, 2))
windows = np.lib.stride_tricks.sliding_window_view(image, kernel.shape)[::2, ::3]

np.savez_compressed(
    "weights.npz",
    x=x,
    y=np.maximum(x @ first.T + first_bias, 0) @ second.T + second_bias,
    spectral=np.linalg.norm(first, 2),
    first=first,
    second=second,
    first_bias=first_bias,
    second_bias=second_bias,
    first_by_column=np.ascontiguousarray(first.T, dtype=np.float32),
    second_by_column=second.T.astype(np.float32),
    first_fortran=np.asfortranarray(first).astype(">f8", order="F"),
    second_vector=second[0],
    square=random.normal(size=(4, 4)),
    holed=np.array([[1.0, np.nan]]),
    counts=np.arange(3),
    objects=np.array([{}], dtype=object),
    image=image,
    kernel=np.asfortranarray(kernel),
    convolved=np.einsum("ijkl,kl->ij", windows, kernel),
)
