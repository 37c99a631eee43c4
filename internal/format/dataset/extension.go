package dataset

// FormatOfName returns the format in which FROM 'path' reads a file, or "" if the name does not tell.
func FormatOfName(path string) string { return formatOfName(path) }
