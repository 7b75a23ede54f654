package dense

import "math"

// Hash returns a well-mixed hash of the values, the same on every machine. It
// chains the finaliser of SplitMix64.
func Hash(values []float64, seed uint64) uint64 {
	hash := seed
	for _, v := range values {
		hash = (hash ^ math.Float64bits(v+0)) + 0x9e3779b97f4a7c15 // adding 0 turns −0 into 0
		hash = (hash ^ hash>>30) * 0xbf58476d1ce4e5b9
		hash = (hash ^ hash>>27) * 0x94d049bb133111eb
		hash ^= hash >> 31
	}
	return hash
}
