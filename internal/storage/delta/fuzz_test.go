package delta_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/source"
)

const fuzzedRoot = "/t"

// FuzzLog replays two texts as the log of a table in memory, and asks for all that a plan needs. The table must be the same
// whether it is replayed at once, from the cache, or from a checkpoint that gsql writes, and VACUUM must spare its files.
func FuzzLog(f *testing.F) {
	nested := `{"type": "map", "keyType": "string", "valueType": {"type": "array", "elementType": "decimal(9,2)"}}`
	f.Add(strings.Join([]string{
		protocol, metadata(`"p"`, `"delta.columnMapping.mode": "id"`,
			mapped("p", "date", "p", 1), mapped("a", "string", "a", 2), mapped("m", nested, "m", 3)),
		action("add", "a%20b.parquet", `"partitionValues": {"p": "2024-01-01"}`, inlineVector(1, 2),
			statistics(`{"numRecords": 3, "minValues": {"a": "x"}, "maxValues": {"a": "y"}, "nullCount": {"a": 0}}`)),
		action("remove", "c"), `{"txn": {"appId": "a", "version": 1}}`, `{"commitInfo": {"inCommitTimestamp": 1}}`,
		`{"domainMetadata": {"domain": "delta.clustering", "configuration": "{\"clusteringColumns\": [[\"a\"]]}"}}`,
	}, "\n"),
		action("remove", "a%20b.parquet", inlineVector(1, 2))+action("add", "file:///t/x/y.parquet"), false, []byte{})
	f.Add(protocol+idColumn+action("add", "a", `"stats_parsed": {"numRecords": 1}`, descriptor("p", "/t/v", 1, 1)),
		`{"domainMetadata": {"domain": "d", "removed": true}}`, true, []byte{})
	f.Add(`{"sidecar": {"path": "s", "sizeInBytes": 1}}`, protocol+idColumn, true, []byte{})
	f.Add(protocol+metadata("", `"delta.enableInCommitTimestamps": "true", "delta.inCommitTimestampEnablementVersion": "1", `+
		`"delta.deletedFileRetentionDuration": "interval 2 days", "delta.constraints.c": "s > 1"`,
		field("s", structOf(field("v", "string", "")), `"__CHAR_VARCHAR_TYPE_STRING": "struct<v:char(2)>"`)),
		`{"commitInfo": {"inCommitTimestamp": 1}}`, false, []byte{})
	for typ, value := range map[string]string{
		"byte": "1", "long": "-7", "float": "1.5", "double": "1e9", "decimal(5,1)": "2.5", "boolean": `"true"`, "binary": `"x"`,
		"date": `"2024-02-29"`, "timestamp": `"2024-02-29T01:02:03.004Z"`, "timestamp_ntz": `"2024-02-29 01:02:03"`,
		"interval day": `"1"`, "variant": "1", "void": "null",
	} {
		bounds := statistics(fmt.Sprintf(`{"numRecords":2,"minValues":{"a":%s},"maxValues":{"a":%[1]s},"nullCount":{"a":1}}`, value))
		f.Add(protocol+metadata(`"p"`, "", field("p", typ, ""), field("a", typ, "")),
			action("add", "a", `"partitionValues":{"p":`+quoted(strings.Trim(value, `"`))+"}", bounds)+
				action("add", "p=1/b.parquet", bounds), false, []byte{})
	}
	f.Fuzz(func(t *testing.T, first, second string, firstIsCheckpoint bool, edits []byte) {
		first, second, _ = strings.Cut(edited(first+"\x00"+second, edits), "\x00")
		path := delta.CommitPath(fuzzedRoot, 0)
		if firstIsCheckpoint {
			path = strings.TrimSuffix(path, "json") + "checkpoint.id.json"
		}
		files, cache := &memory{map[string][]byte{path: []byte(first)}}, new(delta.Cache)
		latest(t, cache, files)
		files.files[delta.CommitPath(fuzzedRoot, 1)] = []byte(second)
		snapshot := latest(t, new(delta.Cache), files)
		checkSame(t, "the cache", latest(t, cache, files), snapshot)
		if snapshot == nil {
			return
		}
		_, noVersion := snapshot.Log.VersionAt(t.Context(), time.UnixMilli(1))
		_, noHistory := snapshot.Log.History(t.Context(), -1)
		for _, err := range []error{
			noVersion, noHistory, plan(t, snapshot), checkVacuum(t, snapshot, files), checkCheckpoint(t, snapshot, files),
		} {
			if isBug(err) {
				t.Fatal(err)
			}
		}
	})
}

var (
	scalar  = regexp.MustCompile(`[^"\\{}\[\]:,\s\x00]+`)
	scalars = strings.Fields(`0 1 2 3 7 -1 0.5 1e99 2147483648 9223372036854775807 -9223372036854775808 null true false [] {} [null] NaN
		a A p b . .. / % %2e x/../a.parquet s3://b/k /t/a.parquet file://h/t _delta_log _x p=1 i u id name none add remove cdc sidecar txn
		struct array map udt sqlType string integer short decimal(38,38) void variant timestamp date 0000-00-00 +294247-01-10
		v2Checkpoint writerFeatures inCommitTimestamp timestampNtz dataChange deletionTimestamp modificationTime tags delta.invariants`)
)

// edited replaces a name or a value for each two bytes. Unlike an edit of the text's bytes, that mostly leaves JSON.
func edited(text string, edits []byte) string {
	const mostEdits = 8
	for edits = edits[:min(len(edits), 2*mostEdits)]; len(edits) >= 2; edits = edits[2:] {
		if all := scalar.FindAllStringIndex(text, -1); all != nil {
			span := all[int(edits[0])%len(all)]
			text = text[:span[0]] + scalars[int(edits[1])%len(scalars)] + text[span[1]:]
		}
	}
	return text
}

// latest returns nil for a log that is refused.
func latest(t *testing.T, cache *delta.Cache, files *memory) (snapshot *delta.Snapshot) {
	log, err := cache.OpenLog(t.Context(), files, fuzzedRoot)
	if err == nil {
		snapshot, err = log.Snapshot(t.Context(), log.Latest)
	}
	if isBug(err) {
		t.Fatal(err)
	}
	return snapshot
}

func checkSame(t *testing.T, way string, got, want *delta.Snapshot) {
	contents := func(s *delta.Snapshot) string {
		if s == nil {
			return "an error"
		}
		all := []any{s.Protocol.Features(), s.Metadata.SchemaString, fmt.Sprint(s.Metadata.PartitionColumns), s.Transactions, s.Domains}
		for _, f := range s.Files {
			all = append(all, []any{f.Location, f.Size, string([]rune(f.Stats)), f.DeletionVector, len(f.PartitionValues)})
			for _, name := range slices.Sorted(maps.Keys(f.PartitionValues)) {
				all = append(all, name, f.PartitionValues[name])
			}
		}
		text, _ := json.Marshal(all)
		return string(text)
	}
	if contents(got) != contents(want) {
		t.Fatalf("%s gives\n%s, want\n%s", way, contents(got), contents(want))
	}
}

func plan(t *testing.T, snapshot *delta.Snapshot) error {
	snapshot.Fields()
	snapshot.Constraints()
	snapshot.ClusteringColumns()
	table, err := snapshot.Table(source.Options{Zone: time.UTC}, new(dataset.Cache))
	if err != nil {
		return err
	}
	table.Partitions()
	table.WithOrigin()
	scan, err := table.Plan(t.Context(), nil)
	if err != nil {
		return err
	}
	if rows, _ := scan.Rows(); !(rows >= 0) {
		t.Errorf("the table has %v rows", rows)
	}
	for column := range scan.Schema() {
		if nulls := scan.ColumnStats(column).Nulls; !(nulls >= 0 && nulls <= 1) {
			t.Errorf("the share of NULLs is %v", nulls)
		}
	}
	return nil
}

func checkVacuum(t *testing.T, snapshot *delta.Snapshot, files *memory) error {
	needed := map[string][]byte{}
	for _, f := range snapshot.Files {
		needed[f.Location] = nil
		if f.DeletionVector != nil {
			path, _ := f.DeletionVector.Location(fuzzedRoot)
			needed[path] = nil
		}
	}
	log := files.files
	defer func() { files.files = log }()
	files.files = maps.Clone(needed)
	maps.Copy(files.files, log)
	garbage, err := snapshot.Garbage(t.Context(), time.Now())
	for _, path := range garbage {
		if _, isNeeded := needed[path]; isNeeded {
			t.Errorf("VACUUM would delete %s", path)
		}
	}
	return err
}

// checkCheckpoint makes a commit that leads to a checkpoint, and reads the table from that alone.
func checkCheckpoint(t *testing.T, snapshot *delta.Snapshot, files *memory) error {
	next, definition := *snapshot, *snapshot.Metadata
	next.Metadata, definition.Configuration = &definition, map[string]string{}
	maps.Copy(definition.Configuration, snapshot.Metadata.Configuration)
	definition.Configuration["delta.checkpointInterval"] = "1"
	if err := (&delta.Commit{Base: snapshot, Next: &next}).Run(t.Context()); err != nil {
		return err
	}
	maps.DeleteFunc(files.files, func(path string, _ []byte) bool { return !strings.HasSuffix(path, ".parquet") })
	if len(files.files) > 0 {
		checkSame(t, "the checkpoint", latest(t, new(delta.Cache), files), snapshot)
	}
	return nil
}

func TestNegativeCountOfDeletedRowsIsRefused(t *testing.T) {
	f := newFixture(t)
	f.commit(0, protocol, idColumn, action("add", "a", statistics(`{"numRecords": 1}`), descriptor("p", "v", 1, -1)))
	f.expect("EXPLAIN SELECT count(*) FROM delta.`t`", "FAILED_READ_FILE.NO_HINT")
}

func TestCheckpointCutsNoNumberShort(t *testing.T) {
	for size, checkpoints := range map[int]int{1<<31 - 1: 1, 1 << 31: 0} {
		commit := protocol + idColumn + action("add", "a", descriptor("p", "v", size, 1))
		files := &memory{map[string][]byte{delta.CommitPath(fuzzedRoot, 0): []byte(commit)}}
		if err := checkCheckpoint(t, latest(t, new(delta.Cache), files), files); err != nil || len(files.files) != checkpoints {
			t.Errorf("a vector of %d bytes: %d checkpoints (%v)", size, len(files.files), err)
		}
	}
}
