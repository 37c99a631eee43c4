package settings

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/redact"
	"github.com/gsql/gsql/internal/storage/dataset"
)

const sqlPrefix = "spark.sql."

// The settings that gsql obeys.
const (
	KeyTimeZone         = sqlPrefix + "session.timeZone"
	KeyOverwriteMode    = sqlPrefix + "sources.partitionOverwriteMode"
	keyDefaultFormat    = sqlPrefix + "sources.default"
	keyThreshold        = sqlPrefix + "autoBroadcastJoinThreshold"
	keyAdaptive         = sqlPrefix + "adaptive.enabled"
	keyAdaptiveSize     = sqlPrefix + "adaptive.autoBroadcastJoinThreshold"
	keyPreferSortMerge  = sqlPrefix + "join.preferSortMergeJoin"
	keyLeafPartitions   = sqlPrefix + "leafNodeDefaultParallelism"
	keyPartitions       = sqlPrefix + "shuffle.partitions"
	keyRecursion        = sqlPrefix + "cteRecursionLevelLimit"
	keyRecursionRows    = sqlPrefix + "cteRecursionRowLimit"
	keyMapKeys          = sqlPrefix + "mapKeyDedupPolicy"
	keyInferPartitions  = sqlPrefix + "sources.partitionColumnTypeInference.enabled"
	keyManagePartitions = sqlPrefix + "hive.manageFilesourcePartitions"
	keyMergeSchema      = sqlPrefix + "parquet.mergeSchema"
	keyBinaryAsString   = sqlPrefix + "parquet.binaryAsString"
	keyCompression      = sqlPrefix + "parquet.compression.codec"
	keyTimestampType    = sqlPrefix + "parquet.outputTimestampType"
	keyMaxRecords       = sqlPrefix + "files.maxRecordsPerFile"
	KeyChunkBase64      = sqlPrefix + "chunkBase64String.enabled"
	keyViewModes        = sqlPrefix + "legacy.viewSchemaBindingMode"
	keyViewCompensation = sqlPrefix + "legacy.viewSchemaCompensation"
	keyRedactOptions    = sqlPrefix + "redaction.options.regex"
	keyRedaction        = "spark.redaction.regex"
	keyWarehouse        = sqlPrefix + "warehouse.dir"

	keyANSI             = sqlPrefix + "ansi.enabled"
	keyCaseSensitive    = sqlPrefix + "caseSensitive"
	keySizeOfNull       = sqlPrefix + "legacy.sizeOfNull"
	keyDoubleQuotes     = sqlPrefix + "ansi.doubleQuotedIdentifiers"
	keyPrecisionLoss    = sqlPrefix + "decimalOperations.allowPrecisionLoss"
	keyConcatAsString   = sqlPrefix + "function.concatBinaryAsString"
	keyEltAsString      = sqlPrefix + "function.eltOutputAsString"
	keyTimeParser       = sqlPrefix + "legacy.timeParserPolicy"
	keyDefaultTimestamp = sqlPrefix + "timestampType"
	keyFilesMode        = "spark.gsql.files.mode"
	keyStorePolicy      = sqlPrefix + "storeAssignmentPolicy"
)

// maxShufflePartitions is far above what helps on one machine.
const maxShufflePartitions = 1 << 20

type setting struct {
	fallback string
	check    func(value string) (want string) // "" if the value is good
	summary  string
}

var obeyed = map[string]setting{
	KeyTimeZone: {"", checkZone, "The time zone in which timestamps are read and shown."},
	KeyOverwriteMode: {
		"STATIC", oneOf("STATIC", "DYNAMIC"),
		"Whether INSERT OVERWRITE replaces all matching partitions or those that receive rows.",
	},
	keyDefaultFormat:   {"parquet", oneOf(append(dataset.Formats(), "delta")...), "The format of a table that names none."},
	keyAutoMerge:       {"false", oneOf("true", "false"), "Whether INSERT and MERGE give a Delta table the columns that it lacks."},
	KeyRetentionCheck:  {"true", oneOf("true", "false"), "Whether VACUUM refuses to keep less than a Delta table's retention."},
	keyThreshold:       {"10MB", checkSize, "The largest side of a join that is broadcast without a hint; -1 for none."},
	keyAdaptive:        {"true", oneOf("true", "false"), "Whether a join may change its strategy while it runs."},
	keyDoubleQuotes:    {"false", oneOf("true", "false"), "Whether, in ANSI mode, double quotes make a name and not a string."},
	keyAdaptiveSize:    {"", checkSize, "For forecasts: the threshold for a side whose size Spark has measured, if it differs."},
	keyPreferSortMerge: {"true", oneOf("true", "false"), "For forecasts: whether Spark sorts and merges where it could hash a shuffled side."},
	keyPartitions:      {"200", between(1, maxShufflePartitions), "The partitions of an exchange. Unless it is set they follow the data."},
	keyLeafPartitions:  {"1", between(1, maxShufflePartitions), "The partitions that Spark would make of range() and of local rows."},
	keyRecursionRows:   {"1000000", between(-1, 1<<31-1), "The rows at which a recursive CTE fails; -1 for no limit."},
	keyRecursion:       {"100", between(-1, 1<<31-1), "The most rounds of a recursive CTE; -1 for any number."},
	keyInferPartitions: {"true", oneOf("true", "false"), "Whether partition folders give typed columns or strings."},
	keyMergeSchema:     {"true", oneOf("true", "false"), "Whether Parquet files without declared columns give those of all, or of the first."},
	keyBinaryAsString:  {"false", oneOf("true", "false"), "Whether Parquet's byte arrays without an annotation are strings."},
	keyCompression: {
		"snappy", oneOf("none", "uncompressed", "snappy", "gzip", "brotli", "lz4", "lz4_raw", "zstd"),
		"The compression of Parquet files.",
	},
	keyTimestampType: {"TIMESTAMP_MICROS", oneOf("INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"), "How Parquet files store timestamps."},
	keyMaxRecords:    {"0", between(-1<<31, 1<<31-1), "The most rows in one written file; 0 for any number."},

	keyMapKeys: {
		"EXCEPTION", oneOf("EXCEPTION", "LAST_WIN"),
		"Whether a repeated map key is an error or takes the last value.",
	},
	KeyChunkBase64: {"true", oneOf("true", "false"), "Whether base64() breaks its result into lines."},

	keyManagePartitions: {"true", oneOf("true", "false"), "Whether a folder in a LOCATION is a partition only once it has been added."},

	keyViewModes:        {"true", oneOf("true", "false"), "Whether views have modes, which WITH SCHEMA sets."},
	keyViewCompensation: {"true", oneOf("true", "false"), "Whether a view without WITH SCHEMA has the mode COMPENSATION, or BINDING."},

	keyANSI:             {"true", oneOf("true", "false"), "Whether bad casts, overflow and division by zero are errors."},
	keyCaseSensitive:    {"false", oneOf("true", "false"), "Whether letter case tells names apart."},
	keySizeOfNull:       {"true", oneOf("true", "false"), "Whether size(NULL) is -1 outside ANSI mode."},
	keyPrecisionLoss:    {"true", oneOf("true", "false"), "Whether decimal arithmetic rounds the fraction to make room for whole digits."},
	keyConcatAsString:   {"false", oneOf("true", "false"), "Whether concat() of binary values is a string."},
	keyEltAsString:      {"false", oneOf("true", "false"), "Whether elt() of binary values is a string."},
	keyTimeParser:       {"CORRECTED", oneOf(timeParsers...), "Whether datetime patterns follow Spark 2."},
	keyDefaultTimestamp: {"TIMESTAMP_LTZ", oneOf("TIMESTAMP_LTZ", "TIMESTAMP_NTZ"), "The type that the word TIMESTAMP means."},
	keyFilesMode: {
		"FAILFAST", oneOf("FAILFAST", "PERMISSIVE", "DROPMALFORMED"),
		"What becomes of a bad value in a CSV or JSON file, unless its table has the option mode.",
	},
	keyStorePolicy: {"ANSI", oneOf(storePolicies...), "Which values INSERT converts to the type of their column."},

	keyRedaction:     {redact.DefaultPattern, checkPattern, "Finds the keys and values that are not shown."},
	keyRedactOptions: {"(?i)url", checkPattern, "Finds more keys and values that are not shown."},
}

// fixedDefaults lists, under their default, the settings after spark.sql. that would
// change answers, files or secrecy and that gsql does not obey.
var fixedDefaults = map[string][]string{
	"true": {
		"allowNamedFunctionArguments", "assumeAnsiFalseIfNotPersisted.enabled",
		"analyzer.preferColumnOverLcaInArrayIndex", "crossJoin.enabled",
		"defaultColumn.enabled", "defaultColumn.useNullsForMissingDefaultValues",
		"groupByAliases", "groupByOrdinal", "icu.caseMappings.enabled", "json.enableExactStringParsing",
		"json.enablePartialResults", "jsonGenerator.ignoreNullFields", "jsonGenerator.writeNullIfWithDefaultValue",
		"lateralColumnAlias.enableImplicitResolution", "legacy.followThreeValuedLogicInArrayExists",
		"legacy.histogramNumericPropagateInputType", "legacy.literal.pickMinimumPrecision",
		"orderByOrdinal",
		"parquet.inferTimestampNTZ.enabled", "parquet.int96AsTimestamp", "prioritizeOrdinalResolutionInSort.enabled",
		"readSideCharPadding", "runSQLOnFiles", "sources.validatePartitionColumns", "variable.substitute",
		"enforceTypeCoercionBeforeUnionDeduplication.enabled", "files.supportSecondOffsetFormat", "mapZipWithUsesJavaCollections",
		"optimizer.decorrelateSubqueryPreventConstantHoldingForCountBug.enabled",
	},
	"false": {
		"ansi.enforceReservedKeywords", "ansi.relationPrecedence",
		"charAsVarchar", "files.ignoreCorruptFiles", "files.ignoreInvalidPartitionPaths", "files.ignoreMissingFiles",
		"optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled",
		"optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled", "optimizer.disableHints",
		"optimizer.metadataOnly", "parquet.fieldId.read.enabled",
		"parquet.int96TimestampConversion", "parquet.reader.respectUnknownTypeAnnotation.enabled",
		"parser.escapedStringLiterals", "parser.quotedRegexColumnNames", "preserveCharVarcharTypeInfo",
		"stableDerivedColumnAlias.enabled", "timeType.enabled", "parquet.writeLegacyFormat",
	},
	"CORRECTED": {
		"legacy.ctePrecedencePolicy", "legacy.parquet.datetimeRebaseModeInRead",
		"legacy.parquet.datetimeRebaseModeInWrite", "legacy.parquet.int96RebaseModeInRead",
		"legacy.parquet.int96RebaseModeInWrite", "parquet.datetimeRebaseModeInRead",
		"parquet.datetimeRebaseModeInWrite", "parquet.int96RebaseModeInRead", "parquet.int96RebaseModeInWrite",
	},
	"global_temp":     {"globalTempDatabase"},
	"":                {"redaction.string.regex"},
	"_corrupt_record": {"columnNameOfCorruptRecord"},
	"spark_catalog":   {"defaultCatalog"},
	"default":         {"catalog.spark_catalog.defaultDatabase"},
	"HEX_DISCRETE":    {"binaryOutputStyle"},
}

// harmlessLegacy are the legacy settings about things that gsql does not have.
var harmlessLegacy = []string{
	"addSingleFileInAddFile", "allowUntypedScalaUDF", "avro.", "bucketedTableScan.", "dataset.", "db2.", "hive.", "mssqlserver.",
	"execution.", "mysql.", "oracle.", "postgres.", "replaceDatabricksSparkAvro.", "setCommandRejectsSparkCoreConfs", "useV1Command",
}

// fixedValue returns the only value that a setting may have, if it has to keep its default.
func fixedValue(key string) (value string, fixed bool) {
	name, ok := strings.CutPrefix(key, sqlPrefix)
	if !ok {
		value, fixed = fixedElsewhere[strings.TrimPrefix(key, hadoopPrefix)]
		return value, fixed
	}
	for value, names := range fixedDefaults {
		if slices.Contains(names, name) {
			return value, true
		}
	}
	// Every other legacy setting is a switch that is off.
	name, legacy := strings.CutPrefix(name, "legacy.")
	if legacy && !slices.ContainsFunc(harmlessLegacy, func(start string) bool { return strings.HasPrefix(name, start) }) {
		return "false", true
	}
	return "", false
}
