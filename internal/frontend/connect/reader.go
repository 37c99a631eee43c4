package connect

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/sql"
)

// lowered returns options by their keys in lower case.
func lowered(options map[string]string) map[string]string {
	lower := map[string]string{}
	for key, value := range options {
		lower[strings.ToLower(key)] = value
	}
	return lower
}

func take(options map[string]string, key string) string {
	defer delete(options, key)
	return options[key]
}

func properties(options map[string]string) (list []sql.Property) {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		list = append(list, sql.Property{Key: key, Value: options[key]})
	}
	return list
}

func (t *translator) format(written string) string {
	switch name := strings.ToLower(cmp.Or(written, t.catalog().Settings().DefaultFormat(false))); name {
	case "com.databricks.spark.csv", "org.apache.spark.sql.json", "org.apache.spark.sql.parquet": // their names before Spark 2
		return name[strings.LastIndexByte(name, '.')+1:]
	default:
		return name
	}
}

func refuseOptions(options map[string]string, of string) {
	if len(options) > 0 {
		panic(sqlerr.Unsupported("the option %s %s", slices.Sorted(maps.Keys(options))[0], of))
	}
}

func (t *translator) read(r *pb.Read) sql.Relation {
	if r.IsStreaming {
		panic(sqlerr.Unsupported("streaming (readStream)"))
	}
	if table := r.GetNamedTable(); table != nil {
		return t.readTable(splitName(table.UnparsedIdentifier), lowered(table.Options))
	}
	source := r.GetDataSource()
	load := &sql.Load{At: t.at, Format: t.format(source.GetFormat()), Paths: source.GetPaths(), Options: lowered(source.GetOptions())}
	if path := take(load.Options, "path"); path != "" {
		load.Paths = append(load.Paths, path)
	}
	if source.GetSchema() != "" {
		load.Columns = t.parseColumns(source.GetSchema())
	}
	if load.Format != deltaFormat {
		mustDo(dataset.CheckFormat(load.Format))
	}
	switch {
	case len(load.Paths) == 0:
		panic(sqlerr.UnableToInferSchema.At(t.at.Pos, "The reader has no path."))
	case load.Format != deltaFormat:
		mustDo(dataset.CheckOptions(t.ctx, load.Format, load.Options))
		return load
	case len(load.Paths) > 1 || load.Columns != nil:
		panic(sqlerr.Unsupported("several paths or a schema for a Delta table"))
	}
	return t.readTable([]string{deltaFormat, load.Paths[0]}, load.Options)
}

const deltaFormat = "delta"

func (t *translator) readTable(name []string, options map[string]string) sql.Relation {
	table := &sql.Table{At: t.at, Name: name}
	version, instant := take(options, "versionasof"), take(options, "timestampasof")
	refuseOptions(options, "for reading a table")
	switch number, err := strconv.ParseInt(version, 10, 64); {
	case version == "" && instant == "":
		return table
	case version == "":
		return &sql.AsOf{At: t.at, Input: table, Time: text(instant)}
	case err == nil && instant == "":
		return &sql.AsOf{At: t.at, Input: table, Version: number}
	}
	panic(sqlerr.InvalidOptions.At(t.at.Pos, "Give either versionAsOf, a whole number, or timestampAsOf."))
}
