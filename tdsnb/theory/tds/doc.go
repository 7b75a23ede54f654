// Package tds runs the two algorithms of "Learning Neural Networks with
// Distribution Shift: Efficiently Certifiable Guarantees" (Chandrasekaran,
// Klivans, Lee and Stavropoulos, 2025) as they were published.
//
// Each takes labelled examples from a training distribution and unlabelled ones
// from a test distribution. It rejects, or returns a hypothesis h whose test
// loss the paper bounds by opt + λ + 5ε. A loss is a root mean squared error,
// opt is the least training loss in the class, and λ is the least sum of
// training and test loss that one function of the class reaches.
//
//   - [KernelMethod] is Algorithm 1, for bounded training inputs. Its steps are
//     [FitKernel] and [CompareSpectra].
//   - [MomentMatching] is Algorithm 2, for light tails. Its steps are
//     [CompareMoments] and [FitPolynomial].
//
// Parameters are what the theorems assume, under the paper's letters. Settings
// replace the sample sizes and thresholds that follow from them, which no
// computer can meet; a setting left at zero keeps the published value. A result
// lists which of the theorem's conditions its run met. A rejection is a result,
// not an error.
//
// [CheckBounds], [CheckHypercontractivity] and [CheckTails] measure the
// assumptions on a sample. Results print as sentences, and the chart package
// draws them. The same seed gives the same result on any number of cores.
package tds
