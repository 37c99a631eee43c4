package sql

func (c *cursor) alter(at At) Statement {
	if c.accept(databaseWords...) {
		return c.alterDatabase(at)
	}
	view := c.expect("TABLE", "VIEW") == "VIEW"
	name := c.objectName()
	switch {
	case c.accept("RENAME TO"):
		return &Rename{at, name, c.objectName(), view}
	case c.accept("SET TBLPROPERTIES"):
		return &SetProperties{At: at, Name: name, View: view, Set: c.properties()}
	case c.accept("UNSET TBLPROPERTIES"):
		return &SetProperties{At: at, Name: name, View: view, IfExists: c.accept("IF EXISTS"), Unset: bracketList(c, (*cursor).propertyKey)}
	case c.sees("OWNER TO", "SET OWNER", "SET TAGS", "UNSET TAGS"):
		panic(c.unsupported("owners and tags"))
	case view && c.sees("WITH SCHEMA") && !c.holds("AS", "("):
		c.next()
		return &AlterView{At: at, Name: name, SchemaMode: c.schemaMode()}
	case view && c.sees("ADD", "DROP"):
		panic(c.unsupported("partitions of a view"))
	case view:
		c.accept("AS")
		alter := &AlterView{At: at, Name: name}
		alter.Query, alter.QueryText = c.storedQuery(false)
		return alter
	}
	return c.alterTable(at, name)
}

var unsupportedAlterations = []string{
	"ADD", "DROP", "RENAME", "REPLACE", "SET", "UNSET", "CLUSTER", "CLUSTERED", "NOT", "SKEWED", "DEFAULT", "ENABLE", "DISABLE", "INHERIT",
}

func (c *cursor) alterTable(at At, table []string) Statement {
	switch {
	case c.accept("ADD COLUMNS", "ADD COLUMN"):
		if c.sees("(") {
			add := &AddColumns{at, table, bracketList(c, (*cursor).addedColumn)}
			c.accept("CASCADE", "RESTRICT") // partitions have no columns of their own
			return add
		}
		return &AddColumns{at, table, commaList(c, (*cursor).addedColumn)}
	case c.accept("ADD CONSTRAINT"):
		return c.addConstraint(at, table)
	case c.accept("DROP CONSTRAINT"):
		return &DropConstraint{At: at, Table: table, IfExists: c.accept("IF EXISTS"), Name: c.name()}
	case c.sees("ADD PARTITION", "ADD IF NOT EXISTS"):
		c.next()
		return c.addPartitions(at, table)
	case c.sees("DROP PARTITION", "DROP IF EXISTS"):
		c.next()
		drop := &DropPartitions{at, table, c.accept("IF EXISTS"), commaList(c, (*cursor).partition)}
		c.accept("PURGE") // there is no trash to skip
		return drop
	case c.accept("RECOVER PARTITIONS"):
		return &RepairTable{At: at, Table: table, Add: true}
	case c.accept("ALTER", "CHANGE"):
		return c.alterColumn(at, table)
	case c.accept("RENAME COLUMN"):
		rename := &AlterColumn{At: at, Table: table, Column: c.qualifiedName()}
		c.expect("TO")
		rename.RenameTo = c.name()
		return rename
	case c.accept("DROP COLUMN", "DROP COLUMNS"):
		return c.dropColumns(at, table)
	case c.sees("REPLACE COLUMNS"):
		return c.unsupportedAlteration(at, table, "REPLACE COLUMNS")
	case c.accept("SET SERDEPROPERTIES"):
		return &SetStorage{At: at, Table: table, Options: c.properties()}
	case c.accept("SET LOCATION"):
		return &SetStorage{At: at, Table: table, Location: c.location()}
	case c.sees(unsupportedAlterations...) && c.peek(1).kind == wordToken:
		panic(c.unsupported("ALTER TABLE .. " + c.peek(0).key + " " + c.peek(1).key))
	case c.sees("PARTITION", "EXCHANGE", "ARCHIVE", "UNARCHIVE", "TOUCH", "COMPACT", "CONCATENATE"):
		panic(c.unsupported("ALTER TABLE .. " + c.peek(0).key))
	}
	panic(c.expected("RENAME TO, ADD, ALTER COLUMN, DROP PARTITION, RECOVER PARTITIONS or SET TBLPROPERTIES"))
}

func (c *cursor) addPartitions(at At, table []string) Statement {
	add := &AddPartitions{At: at, Table: table, IfNotExists: c.accept("IF NOT EXISTS")}
	for more := true; more; more = c.sees("PARTITION") {
		add.Partitions = append(add.Partitions, c.partition())
		location := ""
		if c.accept("LOCATION") {
			location = c.location()
		}
		add.Locations = append(add.Locations, location)
	}
	return add
}

func (c *cursor) drop(at At) Statement {
	if c.accept(databaseWords...) {
		return &DropDatabase{At: at, IfExists: c.accept("IF EXISTS"), Name: c.objectName(), Cascade: c.choose("CASCADE", "RESTRICT") == "CASCADE"}
	}
	if c.accept("CATALOG") {
		return &DropCatalog{At: at, IfExists: c.accept("IF EXISTS"), Name: c.catalogName(), Cascade: c.choose("CASCADE", "RESTRICT") == "CASCADE"}
	}
	drop := &Drop{At: at, View: c.expect("TABLE", "VIEW") == "VIEW", IfExists: c.accept("IF EXISTS"), Name: c.objectName()}
	if !drop.View {
		c.accept("PURGE")
	}
	return drop
}
