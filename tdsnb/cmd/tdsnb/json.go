package main

import (
	"bytes"
	"encoding/json"
	"io"
)

// An object is written in JSON as one object with the keys of all its parts, in order.
// Embedding would not do, since a part's own MarshalJSON would speak for the whole.
type object []any

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, part := range o {
		var text bytes.Buffer
		if err := printJSON(&text, part); err != nil {
			return nil, err
		}
		whole := bytes.TrimSpace(text.Bytes())
		members[i] = whole[1 : len(whole)-1]
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}"), nil
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
