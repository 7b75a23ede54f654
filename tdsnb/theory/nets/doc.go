// Package nets holds the neural networks that both papers study: their
// activations, their norms, and the classes that those norms define.
//
// A [Network] of depth t has t weight matrices, each with a row for every unit
// of its layer, and computes
//
//	f(x) = Wᵗ σ(… σ(W² σ(W¹x)))
//
// with one output and no activation after the last layer. A network with one
// hidden layer therefore has depth 2. A [Convolution] has one hidden layer,
// whose units share a filter. A [Model] is a network that takes tables, and
// [ReadModel] reads one that scikit-learn trained.
//
// Inputs are the rows of a gonum matrix. Constructors copy and check their
// arguments, and what they return never changes, so it is safe for concurrent
// use. As in gonum, the At methods panic on a row of the wrong length; Predict
// returns an error.
//
// Numbers such as C.16 refer to Chandrasekaran, Klivans, Lee and Stavropoulos,
// "Learning Neural Networks with Distribution Shift: Efficiently Certifiable
// Guarantees". Theorems 1 to 8 are those of Vardi, Shamir and Srebro, "The
// Sample Complexity of One-Hidden-Layer Neural Networks".
package nets
