package tdsnb

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// The keys of errors end in the metric's name. The structs' tags have the default's.

// rename changes the keys alone, since a quote within a string is escaped.
func rename(data []byte, from, to Metric) []byte {
	return bytes.ReplaceAll(data, []byte("_"+cmp.Or(from, RMSE)+`":`), []byte("_"+cmp.Or(to, RMSE)+`":`))
}

func marshal(fields any, of Metric) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // the caller's encoder decides
	err := encoder.Encode(fields)
	return rename(data.Bytes(), RMSE, of), err
}

func unmarshal(data []byte, fields any, of *Metric) error {
	*of = RMSE
	if err := json.Unmarshal(data, &struct{ Metric *Metric }{of}); err != nil {
		return err
	}
	return json.Unmarshal(rename(data, *of, RMSE), fields)
}

// MarshalJSON writes the fields, with keys such as "ceiling_rmse" or "ceiling_mae".
func (v Verdict) MarshalJSON() ([]byte, error) {
	type fields Verdict
	return marshal(fields(v), v.Metric)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Verdict) UnmarshalJSON(data []byte) error {
	type fields Verdict
	return unmarshal(data, (*fields)(v), &v.Metric)
}

// MarshalJSON writes the fields, with keys as in [Verdict.MarshalJSON].
func (m Model) MarshalJSON() ([]byte, error) {
	type fields Model
	return marshal(fields(m), m.Metric)
}

// UnmarshalJSON reads what MarshalJSON wrote: a summary that prints, and cannot test.
func (m *Model) UnmarshalJSON(data []byte) error {
	type fields Model
	return unmarshal(data, (*fields)(m), &m.Metric)
}

// MarshalJSON writes the fields, with keys as in [Verdict.MarshalJSON].
func (t Timeline) MarshalJSON() ([]byte, error) {
	type fields Timeline
	return marshal(fields(t), t.Metric)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Timeline) UnmarshalJSON(data []byte) error {
	type fields Timeline
	return unmarshal(data, (*fields)(t), &t.Metric)
}

// MarshalJSON writes the fields, with keys as in [Verdict.MarshalJSON].
func (w Window) MarshalJSON() ([]byte, error) {
	type fields Window
	return marshal(fields(w), cmp.Or(w.timeline, &Timeline{}).Metric)
}
