-- Both databases run this. Columns are TEXT, BIGINT or BLOB, in capitals; backups find every table by themselves.
-- A column of sealed values must also be named in src/data_keys.rs.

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

-- `revision` counts administrators' changes, so that other processes on this database notice them.
-- It is -1 once the organisation is deleted.
CREATE TABLE organisations (
    name TEXT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL
);
INSERT INTO organisations VALUES ('default', 0);

CREATE TABLE allowances (
    organisation TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (organisation, name)
);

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

CREATE TABLE tokens (
    organisation TEXT NOT NULL,
    id TEXT NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    holder TEXT NOT NULL,
    administrator BIGINT NOT NULL,
    readonly BIGINT NOT NULL,
    plugin TEXT,
    -- A name on each line.
    scope TEXT,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (organisation, id)
);

CREATE TABLE data_keys (
    id TEXT NOT NULL PRIMARY KEY,
    wrapped TEXT NOT NULL,
    active BIGINT NOT NULL
);

CREATE TABLE sealed (
    organisation TEXT NOT NULL,
    kind TEXT NOT NULL,
    plugin TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (organisation, kind, plugin)
);

CREATE TABLE tool_switches (
    organisation TEXT NOT NULL,
    plugin TEXT NOT NULL,
    tool TEXT NOT NULL,
    enabled BIGINT NOT NULL,
    PRIMARY KEY (organisation, tool)
);

-- Plugins made through the API. `tag` changes with every edit; deleting only sets `deleted_at`.
CREATE TABLE definitions (
    organisation TEXT NOT NULL,
    plugin TEXT NOT NULL,
    tag TEXT NOT NULL,
    content TEXT NOT NULL,
    secrets BLOB NOT NULL,
    deleted_at BIGINT,
    PRIMARY KEY (organisation, tag)
);
CREATE UNIQUE INDEX live_definitions ON definitions (organisation, plugin) WHERE deleted_at IS NULL;

CREATE TABLE archives (
    organisation TEXT NOT NULL,
    digest TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (organisation, digest)
);

-- `record` names a plugin's publisher and archives. It outlives a removal, to keep the data for that publisher.
CREATE TABLE installations (
    organisation TEXT NOT NULL,
    plugin TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (organisation, plugin)
);

CREATE TABLE publishers (
    organisation TEXT NOT NULL,
    name TEXT NOT NULL,
    public_key TEXT NOT NULL,
    PRIMARY KEY (organisation, name),
    UNIQUE (organisation, public_key)
);

-- A row is a batch of records: see src/audit/batch.rs.
CREATE TABLE audit (
    organisation TEXT NOT NULL,
    id BIGINT NOT NULL,
    shelf BIGINT NOT NULL,
    first_us BIGINT NOT NULL,
    last_us BIGINT NOT NULL,
    marks BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    names TEXT NOT NULL,
    records BLOB NOT NULL,
    PRIMARY KEY (organisation, id)
);
CREATE INDEX audit_by_time ON audit (organisation, last_us, first_us, marks, shelf, bytes, id);
