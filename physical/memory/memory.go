// Package memory counts the bytes that a query's operators hold. Go cannot
// recover from running out, so operators ask before they grow.
package memory

import "sync/atomic"

type gauge struct{ used, peak atomic.Int64 }

func (g *gauge) add(n int64) {
	used := g.used.Add(n)
	for peak := g.peak.Load(); used > peak && !g.peak.CompareAndSwap(peak, used); {
		peak = g.peak.Load()
	}
}

// Used returns the bytes held now.
func (g *gauge) Used() int64 { return g.used.Load() }

// Peak returns the most bytes that were ever held.
func (g *gauge) Peak() int64 { return g.peak.Load() }

// Budget is the memory of one query.
type Budget struct {
	gauge
	limit int64
}

// NewBudget returns the budget within a process's limit. Half of that is left
// for batches in flight, file buffers and garbage.
func NewBudget(processLimit int64) *Budget { return &Budget{limit: processLimit / 2} }

// Account is one operator's part of a budget.
type Account struct {
	gauge
	budget *Budget
}

// NewAccount returns an empty account.
func (b *Budget) NewAccount() *Account { return &Account{budget: b} }

// Add counts bytes taken, or given back if n is negative.
func (a *Account) Add(n int64) {
	a.add(n)
	a.budget.add(n)
}

// Release gives back everything.
func (a *Account) Release() { a.Add(-a.Used()) }

// Share returns how much the operator may hold in all: two thirds of what the
// others have left, so that operators that start later still find room.
func (a *Account) Share() int64 {
	others := a.budget.Used() - a.Used()
	return max((a.budget.limit-others)/3*2, a.budget.limit/16)
}

// Meter keeps an account in step with one structure that grows and shrinks.
type Meter struct {
	Account *Account
	counted int64
}

// Set counts the structure's present size in place of its last.
func (m *Meter) Set(size int64) {
	if size != m.counted {
		m.Account.Add(size - m.counted)
		m.counted = size
	}
}
