package sql

// IsExit reports whether a statement is just exit or quit, with which spark-sql ends a script.
func IsExit(statement string) (exits bool) {
	for token := range Tokens(statement) {
		if exits || token.Key != "EXIT" && token.Key != "QUIT" {
			return false
		}
		exits = true
	}
	return exits
}
