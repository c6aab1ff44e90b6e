-- +goose Up
-- Times are Unix microseconds, 0 when absent. Large values are a row's last columns,
-- so that reading the others does not touch them.

CREATE TABLE tasks (
    seq          INTEGER PRIMARY KEY, -- also the tail of id, which therefore needs no index
    id           TEXT NOT NULL,
    name         TEXT NOT NULL,
    search       BLOB NOT NULL,       -- id and name, case-folded
    status       TEXT NOT NULL,
    raw          INTEGER NOT NULL,
    masked       INTEGER NOT NULL,    -- the stored arguments had secrets taken out
    origin       TEXT NOT NULL,
    retried_from TEXT NOT NULL,
    created_at   INTEGER NOT NULL,
    started_at   INTEGER NOT NULL DEFAULT 0,
    completed_at INTEGER NOT NULL DEFAULT 0,
    progress     REAL NOT NULL DEFAULT 0,
    message      TEXT NOT NULL DEFAULT '',
    log          BLOB,
    result       BLOB
);
-- Filters, searches and counts read this index alone.
CREATE INDEX tasks_by_status ON tasks (status, seq, search);

-- Apart from tasks, so that a change of state does not rewrite them.
CREATE TABLE task_arguments (
    seq       INTEGER PRIMARY KEY,
    arguments BLOB NOT NULL
);

CREATE TABLE calls (
    seq        INTEGER PRIMARY KEY,
    bytes_from INTEGER NOT NULL, -- the running total of input and result bytes before this call
    bytes_to   INTEGER NOT NULL, -- and after it
    status     TEXT NOT NULL,
    search     BLOB NOT NULL,
    id         TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    origin     TEXT NOT NULL,
    raw        INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    input      BLOB,
    result     BLOB
);

-- Apart from calls, so that forgetting a browser's list does not rewrite its results.
CREATE TABLE browser_calls (
    seq     INTEGER PRIMARY KEY,
    browser TEXT NOT NULL
);
CREATE INDEX browser_calls_by_browser ON browser_calls (browser);

CREATE TABLE sessions (
    seq  INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE
);

CREATE TABLE idempotency_keys (
    key         TEXT PRIMARY KEY,
    created_at  INTEGER NOT NULL,
    fingerprint BLOB NOT NULL, -- a hash of the request
    result      BLOB           -- null until the call has ended
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);

CREATE TABLE suite_runs (
    id      INTEGER PRIMARY KEY,
    suite   TEXT NOT NULL,    -- the file's absolute path
    status  TEXT NOT NULL,
    bytes   INTEGER NOT NULL, -- what it and its cases hold
    summary BLOB NOT NULL
);
CREATE INDEX suite_runs_by_suite ON suite_runs (suite, id);

-- Stored in the order that a page lists them.
CREATE TABLE suite_cases (
    run           INTEGER NOT NULL,
    rank          INTEGER NOT NULL, -- failed, then changed, then the rest
    number        INTEGER NOT NULL,
    status        TEXT NOT NULL,
    change        TEXT NOT NULL,
    calls_changed INTEGER NOT NULL,
    search        BLOB NOT NULL,
    summary       BLOB NOT NULL,
    PRIMARY KEY (run, rank, number)
) WITHOUT ROWID;

-- Apart from suite_cases, so that filtering a run does not touch its traces.
CREATE TABLE suite_results (
    run        INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    behaviour  TEXT NOT NULL, -- the calls and their arguments, for the next run to compare; empty with no trace
    calls_diff TEXT NOT NULL,
    result     BLOB NOT NULL,
    PRIMARY KEY (run, number)
);
