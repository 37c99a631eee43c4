//go:build unix && spark

package cli

func init() { runsHeavyExamples = true }
