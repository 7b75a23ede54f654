package modelfile

import "github.com/tds-learning/tds/tdsnb/kernel"

// A Kernel is a stored kernel. At most one field is not nil.
type Kernel struct {
	Gaussian    *width   `cbor:"Gaussian"`
	Matern      *width   `cbor:"Matern"`
	Multinomial *degree  `cbor:"Multinomial"`
	Composed    *degrees `cbor:"Composed"`
}

type (
	width struct {
		Width float64 `cbor:"Width"`
	}
	degree struct {
		Degree int `cbor:"Degree"`
	}
	degrees struct {
		Degrees []int `cbor:"Degrees"`
	}
)

// StoreKernel reports false for a kernel that is the user's code.
func StoreKernel(k kernel.Kernel) (s Kernel, ok bool) {
	switch k := k.(type) {
	case kernel.Gaussian:
		s.Gaussian = &width{k.Width}
	case kernel.Matern:
		s.Matern = &width{k.Width}
	case kernel.Multinomial:
		s.Multinomial = &degree{k.Degree}
	case kernel.Composed:
		s.Composed = &degrees{k.Degrees}
	default:
		return s, k == nil
	}
	return s, true
}

// Restore returns the kernel, or nil if none was stored.
func (s Kernel) Restore() kernel.Kernel {
	switch {
	case s.Gaussian != nil:
		return kernel.Gaussian{Width: s.Gaussian.Width}
	case s.Matern != nil:
		return kernel.Matern{Width: s.Matern.Width}
	case s.Multinomial != nil:
		return kernel.Multinomial{Degree: s.Multinomial.Degree}
	case s.Composed != nil:
		return kernel.Composed{Degrees: s.Composed.Degrees}
	}
	return nil
}
