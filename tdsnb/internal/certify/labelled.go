package certify

// Merge adds the errors on other rows.
func (l *Labelled) Merge(other Labelled) {
	l.Rows, l.Squares, l.Fourths = l.Rows+other.Rows, l.Squares+other.Squares, l.Fourths+other.Fourths
}
