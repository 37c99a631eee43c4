// Package dataset reads a file, a folder or a glob as one table, with Hive
// partition folders as columns, and writes rows as such a folder.
package dataset

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/csv"
	"github.com/gsql/gsql/internal/storage/hivetext"
	"github.com/gsql/gsql/internal/storage/json"
	"github.com/gsql/gsql/internal/storage/parquet"
	"github.com/gsql/gsql/internal/storage/raw"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
)

type format struct {
	open        func(context.Context, []store.File, source.Options) (source.Files, error)
	newWriter   func(io.Writer, []types.Field, source.Options) (source.Writer, error)
	extension   func(source.Options) string
	isText      bool
	hasNames    bool // a file names its columns, and gives NULL for one that it lacks
	numbersRows bool // its Files are source.Numbered
}

var formats = map[string]format{
	"parquet": {open: parquet.Open, newWriter: parquet.NewWriter, extension: parquet.Extension, hasNames: true, numbersRows: true},
	"csv":     {open: csv.Open, newWriter: csv.NewWriter, extension: csv.Extension, isText: true},
	"json":    {open: json.Open, newWriter: json.NewWriter, extension: json.Extension, isText: true, hasNames: true},

	formatText:   {open: raw.OpenText, newWriter: raw.NewTextWriter, extension: raw.TextExtension, isText: true},
	formatBinary: {open: raw.OpenBinary, newWriter: raw.NewBinaryWriter, extension: raw.BinaryExtension},

	FormatHiveText: {open: hivetext.Delimited.Open, newWriter: hivetext.Delimited.NewWriter, extension: hivetext.Extension, isText: true},
	FormatOpenCSV:  {open: hivetext.OpenCSV.Open, newWriter: hivetext.OpenCSV.NewWriter, extension: hivetext.Extension, isText: true},
}

const formatText, formatBinary = "text", "binaryfile"

// The formats that only Hive's clauses name.
const (
	FormatHiveText = "textfile"
	FormatOpenCSV  = "opencsv"
)

// IsHiveText reports whether a format is one of Hive's own. Its options are a serde's properties, and a short line is no error.
func IsHiveText(format string) bool { return format == FormatHiveText || format == FormatOpenCSV }

// IsSerdeProperty reports whether a table's property, in lower case, is also an option of the format.
func IsSerdeProperty(format, key string) bool { return IsHiveText(format) && hivetext.IsProperty(key) }

// Formats returns the names of the formats that USING may name.
func Formats() []string { return slices.DeleteFunc(slices.Sorted(maps.Keys(formats)), IsHiveText) }

// IsText reports whether the files of a format are lines of text.
func IsText(format string) bool { return formats[format].isText }

// NamesColumns reports whether a format finds columns by name, so that a table can gain one without new files.
func NamesColumns(format string) bool { return formats[format].hasNames }

// unsupportedFormats are those that Spark, or a usual plug-in of it, has.
var unsupportedFormats = []string{
	"avro", "delta", "hive", "hudi", "iceberg", "jdbc", "kafka", "orc", "rcfile", "sequencefile", "xml",
}

var formatByExtension = map[string]string{
	".parquet": "parquet", ".parq": "parquet", ".pq": "parquet",
	".csv": "csv", ".tsv": "csv", ".tab": "csv", ".psv": "csv", ".txt": "csv",
	".json": "json", ".jsonl": "json", ".ndjson": "json",
}

var compressionExtensions = []string{".gz", ".bz2", ".zst", ".deflate", ".snappy", ".lz4"}

// IsFormat reports whether name, in lower case, is a format of Spark's, which gsql may lack.
func IsFormat(name string) bool {
	_, ok := formats[name]
	return ok || slices.Contains(unsupportedFormats, name)
}

// CheckFormat fails unless gsql reads and writes the format.
func CheckFormat(name string) error {
	if _, ok := formats[name]; ok {
		return nil
	}
	if name == "delta" {
		return sqlerr.Unsupported("the delta format for anything but a table").
			Suggest("Use CREATE OR REPLACE TABLE delta.`path` AS and the query.")
	}
	if IsFormat(name) {
		return sqlerr.Unsupported("the %s format", name).Suggest("Use parquet, csv, json or, for a table, delta.")
	}
	return sqlerr.DataSourceNotFound.New("There is no data source named `%s`.", name).
		SuggestNearest(name, Formats())
}

// CheckOptions fails if a format does not know an option or its value. It reads no file,
// and leaves options that gsql only lacks to the statement that reads one.
func CheckOptions(ctx context.Context, format string, values map[string]string) error {
	o := forFormat(source.Options{Values: values, Zone: time.UTC}, []types.Field{{Name: "any", Type: types.String}})
	_, err := formats[format].open(ctx, nil, o)
	if sqlerr.InvalidOptions.Has(err) {
		return err
	}
	return nil
}

// FormatOfName returns the format that a file's extension stands for, or "".
func FormatOfName(path string) string {
	name := strings.ToLower(path)
	if extension := filepath.Ext(name); slices.Contains(compressionExtensions, extension) {
		name = strings.TrimSuffix(name, extension)
	}
	return formatByExtension[filepath.Ext(name)]
}

// detectFormat returns the one format that the extensions of the files name.
// Files without a known extension are Parquet if the first starts like it, and else taken to be like the others.
func detectFormat(ctx context.Context, path string, files []File) (string, error) {
	const advice = "Name the format, as in parquet.`path`, or choose files with a pattern, as in 'folder/*.csv'."
	var found, example string
	unnamed := slices.IndexFunc(files, func(file File) bool { return file.Size > 0 && FormatOfName(file.Path) == "" })
	if unnamed >= 0 {
		isParquet, err := startsLikeParquet(ctx, files[unnamed])
		if err != nil {
			return "", err
		}
		if isParquet {
			found, example = "parquet", files[unnamed].Path
		}
	}
	for _, file := range files {
		switch name := FormatOfName(file.Path); {
		case name == "" || name == found:
		case found == "":
			found, example = name, file.Path
		default:
			return "", sqlerr.UnableToInferSchema.New("%s holds files of different formats: %s and %s.",
				path, example, file.Path).Suggest(advice)
		}
	}
	if found == "" {
		for _, file := range files {
			name := strings.TrimPrefix(strings.ToLower(filepath.Ext(file.Path)), ".")
			if name != "delta" && slices.Contains(unsupportedFormats, name) {
				return "", CheckFormat(name)
			}
		}
		return "", sqlerr.UnableToInferSchema.New("The format of %s cannot be told from its extension.", path).Suggest(advice)
	}
	return found, nil
}

// The options that concern the folder and not the files, in lower case.
const (
	OptionPath          = "path"
	OptionOverwriteMode = "partitionoverwritemode"
	OptionMaxRecords    = "maxrecordsperfile"
	optionBasePath      = "basepath"
	optionRecursive     = "recursivefilelookup"
	optionNameFilter    = "pathglobfilter"
)

// forFormat returns o as a format takes it, with the given columns.
func forFormat(o source.Options, schema []types.Field) source.Options {
	o.Values = maps.Clone(o.Values)
	for _, key := range []string{OptionPath, OptionOverwriteMode, OptionMaxRecords, optionBasePath, optionRecursive, optionNameFilter} {
		delete(o.Values, key)
	}
	o.Schema = slices.Clone(schema)
	for i, field := range o.Schema {
		o.Schema[i] = field.Plain()
	}
	return o
}

// OptionMergeSchema is Parquet's. It also says whether one file is enough to find the columns.
const OptionMergeSchema = "mergeschema"

// parquetWords are the options of Spark's for Parquet that have no dot, whether or not gsql has them.
var parquetWords = []string{
	"compression", "codec", OptionMergeSchema, "datetimerebasemode", "int96rebasemode", "modifiedbefore", "modifiedafter", "timezone",
	"ignorecorruptfiles", "ignoremissingfiles", "schema", "versionasof", "timestampasof", "replacewhere",
	OptionPath, OptionOverwriteMode, OptionMaxRecords, optionBasePath, optionRecursive, optionNameFilter,
}

// IsLabel reports whether an option means nothing to Spark's Parquet reader and writer, and is no slip for one that does.
func IsLabel(format, option string) bool {
	return format == "parquet" && !strings.Contains(option, ".") && !strings.Contains(option, "crypt") &&
		!slices.Contains(parquetWords, option) && sqlerr.Nearest(option, parquetWords) == ""
}

// CheckNotForS3 fails for an option or a property that says how to reach S3. It would be ignored, and a key in it stored.
func CheckNotForS3(key string) error {
	if !strings.HasPrefix(strings.TrimPrefix(strings.ToLower(key), "spark.hadoop."), "fs.s3") {
		return nil
	}
	return sqlerr.Unsupported("%s as an option or a property", key).Suggest("Give it with SET, or in the variables of AWS.")
}
