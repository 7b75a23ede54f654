// Package approx turns networks into polynomials, as Appendix C of "Learning
// Neural Networks with Distribution Shift: Efficiently Certifiable Guarantees"
// (Chandrasekaran, Klivans, Lee and Stavropoulos, 2025) does.
//
// Both algorithms of package tds fit a polynomial. They learn a class of networks
// because each network in it is within ε of a polynomial everywhere on a ball.
// This package builds those polynomials, and reports the degree and the error
// that they reach:
//
//   - [Activation] for one activation on an interval (Theorem C.18).
//   - [Layerwise] for a network, by replacing each activation (Theorem C.19).
//   - [Uniform] for any function of a few directions (Theorems C.9 and C.17).
//
// It also turns a class of networks into each algorithm's parameters (Tables 1
// and 2). [PublishedKernel] and [PublishedMoments] follow the paper's formulas,
// whose hidden constants are the settings in [Constants]. [ConstructedKernel]
// and [ConstructedMoments] take the polynomials themselves, and hide none.
//
// An Error is the largest found at many points, and a Bound is proved for the
// whole ball. Logarithms are natural.
package approx
