-- The audit chain holds ids only. These let it still name a device or a passkey that is gone.
CREATE TABLE former_names (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL
) STRICT;
CREATE TRIGGER a_device_leaves_its_name AFTER DELETE ON devices
BEGIN INSERT OR REPLACE INTO former_names VALUES (old.id, old.name); END;
CREATE TRIGGER a_passkey_leaves_its_name AFTER DELETE ON passkeys
BEGIN INSERT OR REPLACE INTO former_names VALUES (old.id, old.name); END;
