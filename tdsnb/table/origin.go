package table

import "fmt"

// An origin says where each row came from. A nil origin numbers the rows from 1.
type origin struct {
	labels []string // such as "train.csv, line"
	label  []int32  // by row, an index into labels; nil if there is only one
	lines  []int
}

func (o *origin) place(row int) (label string, line int) {
	switch {
	case o == nil:
		return "row", row + 1
	case o.label == nil:
		return o.labels[0], o.lines[row]
	}
	return o.labels[o.label[row]], o.lines[row]
}

func (o *origin) where(row int) string {
	label, line := o.place(row)
	return fmt.Sprintf("%s %d", label, line)
}

func (o *origin) take(rows []int) *origin {
	if o != nil {
		return &origin{o.labels, gather(o.label, rows), gather(o.lines, rows)}
	}
	taken := &origin{labels: []string{"row"}, lines: make([]int, len(rows))}
	for i, row := range rows {
		taken.lines[i] = row + 1
	}
	return taken
}

// joinOrigins returns the origin of the tables' rows, one table after another.
func joinOrigins(tables []*Table) *origin {
	joined := &origin{}
	index := map[string]int32{}
	for _, t := range tables {
		last, code := "", int32(0)
		for row := range t.rows {
			label, line := t.origin.place(row)
			if t.origin == nil {
				line = len(joined.lines) + 1
			}
			if label != last {
				if _, seen := index[label]; !seen {
					index[label] = int32(len(joined.labels))
					joined.labels = append(joined.labels, label)
				}
				last, code = label, index[label]
			}
			joined.label = append(joined.label, code)
			joined.lines = append(joined.lines, line)
		}
	}
	return joined
}
