package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/value/datetime"
	"github.com/gsql/gsql/internal/value/types"
)

// AsOf picks a version of a Delta table: by its number, or if that is nil, by a time.
type AsOf struct {
	Version *int64
	Time    time.Time
}

// IsDelta reports whether a log says which columns and files o has. Its own Columns are then those that it was created with.
func (o *Object) IsDelta() bool { return o.Format == delta.Name }

const optionVersion, optionTimestamp = "versionasof", "timestampasof"

// deltaWriteOptions concern only writes.
var deltaWriteOptions = []string{dataset.OptionMergeSchema, "overwriteschema", dataset.OptionOverwriteMode}

// CheckDeltaOptions fails unless gsql obeys the options of a Delta table or view.
func (s *Session) CheckDeltaOptions(options map[string]string) error {
	_, err := s.asOfOptions(options)
	return err
}

// asOfOptions returns nil for the latest version.
func (s *Session) asOfOptions(options map[string]string) (at *AsOf, err error) {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		switch value := options[key]; {
		case slices.Contains(deltaWriteOptions, key):
		case key != optionVersion && key != optionTimestamp:
			return nil, sqlerr.Unsupported("the Delta option `%s`", key).SuggestNearest(key, []string{optionVersion, optionTimestamp})
		case at != nil:
			return nil, travelsTwice()
		case key == optionVersion:
			version, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
			if err != nil {
				return nil, sqlerr.InvalidOptions.New("The option versionAsOf must be a whole number, not '%s'.", value)
			}
			at = &AsOf{Version: &version}
		default:
			micros, ok := datetime.ParseTimestamp(value, s.settings.Zone())
			if !ok {
				return nil, sqlerr.InvalidOptions.New("The option timestampAsOf must be a timestamp, not '%s'.", value)
			}
			at = &AsOf{Time: time.UnixMicro(micros)}
		}
	}
	return at, nil
}

func travelsTwice() error {
	return sqlerr.InvalidTimeTravelSpec.New("A table can be read as of only one version or time.")
}

// cutAsOf takes @v12 or @yyyyMMddHHmmssSSS off the end of a path, unless a folder has that very name.
func (s *Session) cutAsOf(ctx context.Context, path string) (string, *AsOf) {
	i := strings.LastIndexByte(path, '@')
	if i < 0 {
		return path, nil
	}
	version, at, ok := datetime.ParseAtSuffix(path[i+1:], s.settings.Zone())
	if !ok || s.warehouse.has(ctx, path) {
		return path, nil
	}
	return path[:i], &AsOf{Version: version, Time: at}
}

// openDelta gives r the rows of the Delta table at a path.
func (s *Session) openDelta(ctx context.Context, r *Relation, path string, options map[string]string, from *Scope) error {
	at, err := s.asOfOptions(options)
	path, inPath := s.cutAsOf(ctx, path)
	switch {
	case err != nil:
		return err
	case at != nil && inPath != nil:
		return travelsTwice()
	}
	if pretended := s.namespace(from).metastore.log(path); pretended != nil {
		r.Log, r.pretended, r.travelled = pretended.Log, true, at != nil || inPath != nil
		return s.readSnapshot(r, pretended)
	}
	if r.Log, err = s.warehouse.logs.OpenLog(ctx, s.warehouse.files.For(path), path); err != nil {
		return err
	}
	return s.readAsOf(ctx, r, cmp.Or(at, inPath))
}

// readAsOf gives r the rows of a version of its Log: the latest if at is nil.
func (s *Session) readAsOf(ctx context.Context, r *Relation, at *AsOf) (err error) {
	version := r.Log.Latest
	r.travelled = at != nil
	if at != nil && at.Version != nil {
		version = *at.Version
	} else if at != nil {
		if version, err = r.Log.VersionAt(ctx, at.Time.In(s.settings.Zone())); err != nil {
			return err
		}
	}
	snapshot, err := r.Log.Snapshot(ctx, version)
	if err != nil {
		return err
	}
	return s.readSnapshot(r, snapshot)
}

func (s *Session) readSnapshot(r *Relation, snapshot *delta.Snapshot) error {
	table, err := snapshot.Table(s.spec(&Object{}, r.Log.Root).Options, &s.warehouse.footers)
	if err != nil {
		return err
	}
	r.Table, r.Fingerprint = table, table.Fingerprint()
	return nil
}

// AsOf returns another version of a Delta table that the snapshot has looked up.
func (sn *Snapshot) AsOf(ctx context.Context, latest *Relation, at AsOf) (*Relation, error) {
	switch {
	case latest.Log == nil:
		return nil, sqlerr.UnsupportedFeatureTimeTravel.New("%s is not a Delta table, so it has no earlier versions.", Quote(latest.Name))
	case latest.travelled:
		return nil, travelsTwice()
	case latest.pretended: // the version may be one that the script would have made
		return &Relation{Name: latest.Name, Indirect: latest.Indirect, Log: latest.Log, Table: latest.Table, travelled: true}, nil
	}
	r := &Relation{Name: latest.Name, Temporary: latest.Temporary, Indirect: latest.Indirect, Log: latest.Log}
	return r, sn.session.readAsOf(ctx, r, &at)
}

// deltaRoot returns the folder of a Delta table. A managed one that a dry run has made has none, and goes by its ID.
func (o *Object) deltaRoot() string { return cmp.Or(o.folder, o.Location, o.ID) }

// LogOf returns the latest version of a Delta table, or of the one at its Location.
func (s *Session) LogOf(ctx context.Context, table *Object) (*delta.Snapshot, error) {
	r := &Relation{}
	if err := s.openDelta(ctx, r, table.deltaRoot(), nil, nil); err != nil {
		return nil, err
	}
	return r.Table.(*delta.Table).Snapshot, nil
}

// WithLatestLog returns a definition with what its log says now, if it is a Delta table's.
func (s *Session) WithLatestLog(ctx context.Context, o *Object) (*Object, error) {
	if !o.IsDelta() || o.Temporary() {
		return o, nil
	}
	latest, err := s.LogOf(ctx, o)
	if err != nil {
		return nil, err
	}
	return o.withLog(latest), nil
}

func (o *Object) withLog(s *delta.Snapshot) *Object {
	now := o.copy()
	now.Columns, now.LogPartitions = s.Fields(), nil
	for _, name := range s.Metadata.PartitionColumns {
		now.LogPartitions = append(now.LogPartitions, now.Columns[types.FieldIndex(now.Columns, name)])
	}
	now.Comment = cmp.Or(s.Metadata.Description, o.Comment)
	now.Properties = map[string]string{}
	maps.Copy(now.Properties, o.Properties)
	maps.Copy(now.Properties, s.Metadata.Configuration)
	return now
}
