package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// hiveFormat is a format with the Java classes by which Hive knows it.
type hiveFormat struct{ format, serde, input, output string }

const (
	textInput  = "org.apache.hadoop.mapred.TextInputFormat"
	textOutput = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"
	parquetIO  = "org.apache.hadoop.hive.ql.io.parquet."
)

// hiveFormats has first, for each format, the classes that are shown for it.
var hiveFormats = []hiveFormat{
	{dataset.FormatHiveText, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", textInput, textOutput},
	{dataset.FormatOpenCSV, "org.apache.hadoop.hive.serde2.OpenCSVSerde", textInput, textOutput},
	{"parquet", parquetIO + "serde.ParquetHiveSerDe", parquetIO + "MapredParquetInputFormat", parquetIO + "MapredParquetOutputFormat"},
	{"parquet", "parquet.hive.serde.ParquetHiveSerDe", "parquet.hive.DeprecatedParquetInputFormat", ""},
	{"json", "org.apache.hive.hcatalog.data.JsonSerDe", textInput, textOutput},
	{"json", "org.apache.hadoop.hive.serde2.JsonSerDe", textInput, textOutput},
	{"json", "org.openx.data.jsonserde.JsonSerDe", textInput, textOutput},
}

func findHiveFormat(matches func(hiveFormat) bool) hiveFormat {
	if i := slices.IndexFunc(hiveFormats, matches); i >= 0 {
		return hiveFormats[i]
	}
	return hiveFormat{}
}

func hiveFormatOf(format string) hiveFormat {
	return findHiveFormat(func(f hiveFormat) bool { return f.format == format })
}

// setFormat gives a table, whose options are set, the format that USING names, or that Hive's clauses do.
func setFormat(table *catalog.Object, name string, storedAs bool, hive sql.HiveFormat) (err error) {
	table.Hive = storedAs || name == "hive"
	if !table.Hive {
		table.Format, err = formatName(name)
		return err
	}
	if name == "hive" {
		name, hive = takeHiveOptions(table.Options)
	}
	if table.Format, err = hiveFormatName(name, hive); err != nil {
		return err
	}
	for _, p := range hive.Properties {
		if err := setSerdeProperty(table, strings.ToLower(p.Key), p.Value); err != nil {
			return sqlerr.WithPos(err, p.Pos)
		}
	}
	if _, given := table.Options["caseinsensitive"]; table.Format == "json" && !given {
		table.Options["caseinsensitive"] = "true"
	}
	return nil
}

// hiveOptions are those of USING hive that stand for a property of the serde. The misspelling is Hive's.
var hiveOptions = map[string]string{
	"fielddelim": "field.delim", "escapedelim": "escape.delim", "collectiondelim": "colelction.delim", "mapkeydelim": "mapkey.delim",
	"linedelim": "line.delim",
}

// takeHiveOptions removes the options by which USING hive says what STORED AS and ROW FORMAT would.
func takeHiveOptions(options map[string]string) (name string, hive sql.HiveFormat) {
	name, hive.Serde, hive.InputFormat = strings.ToLower(options["fileformat"]), options["serde"], options["inputformat"]
	maps.DeleteFunc(options, func(key, value string) bool {
		if property := hiveOptions[key]; property != "" {
			hive.Properties = append(hive.Properties, sql.Property{Key: property, Value: value})
		}
		return hiveOptions[key] != "" || slices.Contains([]string{"fileformat", "serde", "inputformat", "outputformat"}, key)
	})
	return name, hive
}

// hiveFormatName returns the format for a name after STORED AS, which may be empty, and for classes.
func hiveFormatName(name string, hive sql.HiveFormat) (string, error) {
	files := findHiveFormat(func(f hiveFormat) bool { return f.input == hive.InputFormat })
	rows := findHiveFormat(func(f hiveFormat) bool { return f.serde == hive.Serde })
	switch {
	case hive.InputFormat != "" && files.format == "":
		return "", unsupportedClass("input format", hive.InputFormat)
	case hive.Serde != "" && rows.format == "":
		return "", unsupportedClass("serde", hive.Serde)
	case name == "jsonfile":
		name = "json"
	case name == "parquetfile":
		name = "parquet"
	}
	name = cmp.Or(name, files.format, rows.format, dataset.FormatHiveText)
	if err := dataset.CheckFormat(name); err != nil {
		return "", err
	}
	if name == dataset.FormatHiveText && rows.input == textInput {
		return rows.format, nil
	}
	// Hive takes ROW FORMAT DELIMITED beside STORED AS PARQUET, and makes nothing of it.
	if rows.format != "" && rows.format != name && (name != "parquet" || rows.format != dataset.FormatHiveText) {
		return "", sqlerr.Unsupported("the serde %s on %s files", hive.Serde, name)
	}
	return name, nil
}

func unsupportedClass(role, class string) error {
	for _, format := range []string{"avro", "hudi", "iceberg", "orc", "sequencefile", "rcfile"} {
		if slices.ContainsFunc(strings.Split(strings.ToLower(class), "."), func(part string) bool { return strings.HasPrefix(part, format) }) {
			return dataset.CheckFormat(format)
		}
	}
	return sqlerr.Unsupported("the Hive %s %s", role, class).Suggest("Hive's text, OpenCSV, JSON and Parquet tables are read.")
}

// setSerdeProperty turns a property of a serde into an option of the table's format.
func setSerdeProperty(table *catalog.Object, key, value string) error {
	on := strings.EqualFold(value, "true")
	switch {
	case key == dataset.OptionPath: // Spark repeats the LOCATION there
		if table.Location == "" {
			return sqlerr.Unsupported("a path among the properties of a serde").Suggest("Give it as the LOCATION.")
		}
	case dataset.IsHiveText(table.Format):
		table.Options[key] = value
	case strings.HasSuffix(key, ".delim"), key == "serialization.format", key == "paths", key == "dots.in.keys" && !on:
	case table.Format == "parquet" && key == "serialization.null.format":
	case table.Format == "json" && key == "case.insensitive":
		table.Options["caseinsensitive"] = value
	case table.Format == "json" && key == "ignore.malformed.json":
		if on {
			table.Options["mode"] = "PERMISSIVE"
		}
	case table.Format == "json":
		return sqlerr.Unsupported("the property '%s' of a JSON serde", key)
	default:
		table.Options[key] = value
	}
	return nil
}

// storedColumns returns the columns of a table as its format keeps them. OpenCSV has only strings.
func storedColumns(table *catalog.Object) catalog.Columns {
	if table.Format != dataset.FormatOpenCSV {
		return table.Columns
	}
	columns := slices.Clone(table.Columns)
	for i := range table.DataFields() {
		columns[i].Type = types.String
	}
	return columns
}
