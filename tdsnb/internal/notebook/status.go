package notebook

import "github.com/janpfeifer/gonb/gonbui"

// A Status is a line under the running cell that changes in place, and is not
// saved with the notebook. The zero value shows nothing yet.
type Status struct{ id string }

// Set shows HTML in place of what the status showed before.
func (s *Status) Set(html string) {
	if s.id == "" {
		s.id = gonbui.UniqueId()
	}
	gonbui.UpdateHTML(s.id, html)
}

// Clear empties a status that has been set.
func (s *Status) Clear() {
	if s.id != "" {
		s.Set("")
		gonbui.Sync()
	}
}
