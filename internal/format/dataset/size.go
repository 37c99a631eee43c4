package dataset

import "os"

// FileBytes returns the size of the table's files. One that has gone counts as empty.
func (t *Table) FileBytes() (total int64) {
	for _, path := range t.paths {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}
