package chart

import "strings"

// Text returns all the words that the figure shows, a line each.
func (f *Figure) Text() string {
	lines := []string{f.title, f.subtitle, f.x.name, f.y.name}
	lines = append(append(lines, f.x.categories...), f.y.categories...)
	for _, s := range f.series {
		lines = append(append(lines, s.name), s.labels...)
	}
	return strings.Join(lines, "\n")
}
