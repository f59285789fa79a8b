CREATE TABLE disabled_plugins (
    organisation TEXT NOT NULL,
    plugin TEXT NOT NULL,
    PRIMARY KEY (organisation, plugin)
);

CREATE TABLE approvals (
    organisation TEXT NOT NULL,
    plugin TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (organisation, plugin, name)
);

-- Counts operators' changes, so that other processes on this database notice them.
CREATE TABLE revision (value BIGINT NOT NULL);
INSERT INTO revision VALUES (0);

-- Keys are blobs so that they sort by byte, whatever the database's collation.
CREATE TABLE entries (
    organisation TEXT NOT NULL,
    plugin TEXT NOT NULL,
    name BLOB NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (organisation, plugin, name)
);

CREATE TABLE storage_usage (
    organisation TEXT NOT NULL,
    plugin TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    PRIMARY KEY (organisation, plugin)
);
