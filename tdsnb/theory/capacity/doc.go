// Package capacity asks how many rows a network needs, by the theorems of "The
// Sample Complexity of One-Hidden-Layer Neural Networks" (Vardi, Shamir and
// Srebro).
//
// Everything starts from a [Class]: the networks whose norms keep to some limits.
// Write one down, or take the smallest that holds a real network with [Of]
// or [OfModel].
//
//   - [Class.Rows] and [Class.Epsilon] set every theorem side by side in a [Report].
//   - [Class.Rademacher] measures the class's capacity on given rows.
//   - [ShatterTheorem1] and its kin build what the lower bounds promise.
//
// An upper bound gives rows m that bring the Rademacher complexity
//
//	𝔼 sup over f in the class of (1/m)·Σᵢ sᵢ·f(xᵢ),  with random signs sᵢ,
//
// down to ε. Under a 1-Lipschitz loss, the class's worst gap between training and
// fresh rows is then at most 2ε on average. A lower bound gives a number of points
// that the class can label in every way with margin ε; learning to that accuracy
// on every distribution takes rows of that order. ε is in the output's units.
//
// The theorems concern a class that is fixed before the rows are drawn, and fresh
// rows from the same distribution. They say nothing of distribution shift.
// Logarithms are natural, except in Theorem 8.
package capacity
