package delta

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/source"
)

// Commit is the next version of a table in the making.
type Commit struct {
	// Base is the version that the statement started from, and Next that with a new definition, or nil.
	Base, Next *Snapshot
	// Operation, Parameters and UserMetadata are for the history.
	Operation    string
	Parameters   map[string]string
	UserMetadata string
	// Reads are the tables of Base whose scans the commit depends on. With ReadsAll it depends on every row.
	Reads    []*Table
	ReadsAll bool
	// Guard, if not nil, calls attempt while nothing can move the table's folder.
	Guard func(ctx context.Context, attempt func() error) error

	added, removed, feed []*File
	// replaces, if not nil, picks further files to remove from the version that the commit comes to follow.
	replaces   func(*Snapshot) ([]*File, error)
	rearranges bool // the rows stay the same
	evolves    bool // Next only adds to the columns
	metrics    map[string]int64
	// mayExist is set once the commit has, or may have, been made.
	mayExist bool
}

// maxRaces is how many other writers may get in first. Each race has a winner, so the table makes progress all the while.
const maxRaces = 1000

func (c *Commit) target() *Snapshot { return cmp.Or(c.Next, c.Base) }

// Check fails if the commit is sure to be refused.
func (c *Commit) Check() error { return c.Base.CheckWritable() }

// Conflict returns the error for a commit that is based on what the table no longer is.
func (c *Commit) Conflict() error {
	return sqlerr.ConcurrentModification.New("The Delta table %s was left as it is, because %w.", c.Base.Log.Root, source.ErrConflict)
}

// Run makes the commit, after any others that have come first and do not conflict with it.
func (c *Commit) Run(ctx context.Context) error {
	if err := c.Check(); err != nil {
		return err
	}
	latest := c.Base
	attempt := func() (err error) {
		// Even the first attempt lists the log: a free name may be that of a cleaned-up version, or lie in another table.
		if latest, err = c.catchUp(ctx, latest); err != nil {
			return err
		}
		return c.follow(ctx, latest)
	}
	for race := range maxRaces {
		var err error
		if c.Guard != nil {
			err = c.Guard(ctx, attempt)
		} else {
			err = attempt()
		}
		if !errors.Is(err, fs.ErrExist) {
			return writeFailure(err)
		}
		time.Sleep(rand.N(time.Duration(min(race+1, 50)) * time.Millisecond))
	}
	return c.Conflict()
}

func writeFailure(err error) error {
	if _, classed := errors.AsType[*sqlerr.Error](err); classed || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return sqlerr.TaskWriteFailed.New("Cannot write the Delta table: %w.", err)
}

// follow tries for the version after latest, and fails with fs.ErrExist if that is taken.
func (c *Commit) follow(ctx context.Context, latest *Snapshot) error {
	actions, err := c.actions(ctx, latest)
	if err != nil || len(actions) == 1 { // as in Spark, a statement that changes nothing makes no version
		return err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, a := range actions {
		if err := encoder.Encode(a); err != nil {
			return err
		}
	}
	log, version := latest.Log, latest.Version+1
	err = log.Store.PutIfAbsent(ctx, CommitPath(log.Root, version), text.Bytes())
	c.mayExist = !errors.Is(err, fs.ErrExist)
	const usualInterval = 10
	if every := max(c.target().Metadata.number(keyCheckpointEvery, usualInterval), 1); err == nil && version > 0 && version%int64(every) == 0 {
		_ = log.writeCheckpoint(ctx, version) // the commit stands, and readers do without
	}
	return err
}

func (s *Snapshot) checkRemovable() error {
	if s.Metadata.isOn(keyAppendOnly) {
		return sqlerr.DeltaCannotModifyAppendOnly.New("Rows can only be added to the Delta table %s, which has the property %s.",
			s.Log.Root, keyAppendOnly)
	}
	return nil
}

// actions returns the lines of the commit, with its description first.
func (c *Commit) actions(ctx context.Context, latest *Snapshot) (actions []Action, err error) {
	removed := c.removed
	if c.replaces != nil {
		if removed, err = c.replaces(latest); err != nil {
			return nil, err
		}
	}
	if err := latest.checkRemovable(); err != nil && len(removed) > 0 && !c.rearranges {
		return nil, err
	}
	now := time.Now().UnixMilli()
	info := c.describe(now, removed)
	actions = []Action{{CommitInfo: info}}
	metadata := *c.target().Metadata
	if metadata.isOn(keyTimestamps) {
		if err := stamp(ctx, info, &metadata, latest, now); err != nil {
			return nil, err
		}
	}
	if c.Next != nil {
		if latest.Version < 0 || !c.Next.Protocol.equal(latest.Protocol) {
			actions = append(actions, Action{Protocol: c.Next.Protocol})
		}
		actions = append(actions, Action{Metadata: &metadata})
	}
	if clustering := latest.Domains[clusteringDomain]; clustering != nil && c.Next != nil && c.replaces != nil && !c.evolves {
		// Its columns are gone.
		actions = append(actions, Action{DomainMetadata: &DomainMetadata{Domain: clusteringDomain, Configuration: `{"clusteringColumns":[]}`}})
	}
	for _, f := range removed {
		actions = append(actions, Action{Remove: &Remove{
			Path: f.Path, DeletionTimestamp: now, DataChange: !c.rearranges, ExtendedFileMetadata: true,
			PartitionValues: orEmpty(f.PartitionValues), Size: f.Size, DeletionVector: f.DeletionVector,
		}})
	}
	for _, f := range c.added {
		add := *f.Add
		add.DataChange, add.PartitionValues = !c.rearranges, orEmpty(add.PartitionValues)
		actions = append(actions, Action{Add: &add})
	}
	for _, f := range c.feed {
		actions = append(actions, Action{ChangeData: &ChangeData{
			Path: feedFolder + "/" + f.Path, PartitionValues: f.PartitionValues, Size: f.Size,
		}})
	}
	return actions, nil
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func (c CommitInfo) set(name string, value any) { c[name], _ = json.Marshal(value) } // plain values cannot fail

func (c *Commit) describe(now int64, removed []*File) CommitInfo {
	metrics := map[string]string{"numAddedFiles": strconv.Itoa(len(c.added)), "numRemovedFiles": strconv.Itoa(len(removed))}
	for name, n := range c.metrics {
		metrics[name] = strconv.FormatInt(n, 10)
	}
	info := CommitInfo{}
	info.set("timestamp", now)
	info.set("operation", c.Operation)
	info.set("operationParameters", orEmpty(c.Parameters))
	info.set("operationMetrics", metrics)
	info.set("isolationLevel", "Serializable")
	info.set("isBlindAppend", !c.reads() && c.replaces == nil && len(removed) == 0)
	info.set("engineInfo", "gsql")
	info.set("txnId", uuid.NewString())
	if c.Base.Version >= 0 {
		info.set("readVersion", c.Base.Version)
	}
	if c.UserMetadata != "" {
		info.set("userMetadata", c.UserMetadata)
	}
	return info
}

// stamp gives a commit its in-commit timestamp, which is later than that of the version before.
func stamp(ctx context.Context, info CommitInfo, metadata *Metadata, latest *Snapshot, now int64) error {
	if latest.Version >= 0 {
		history, err := latest.Log.History(ctx, 1)
		if err != nil {
			return err
		}
		for _, before := range history {
			now = max(now, before.Time.UnixMilli()+1)
		}
	}
	info.set("inCommitTimestamp", now)
	if latest.Version >= 0 && !latest.Metadata.isOn(keyTimestamps) {
		metadata.Configuration = maps.Clone(metadata.Configuration)
		metadata.Configuration[keyTimestampsVersion] = strconv.FormatInt(latest.Version+1, 10)
		metadata.Configuration[keyTimestampsSince] = strconv.FormatInt(now, 10)
	}
	return nil
}

// Truncate commits the removal of all rows.
func (c *Commit) Truncate(ctx context.Context) error {
	c.replaces = func(latest *Snapshot) ([]*File, error) { return latest.Files, nil }
	return c.Run(ctx)
}
