package threads

// Parallel runs tasks, perhaps at the same time.
type Parallel func(tasks int, run func(task int))

// Inline is the Parallel that runs them one after another.
func Inline(tasks int, run func(task int)) {
	for task := range tasks {
		run(task)
	}
}
