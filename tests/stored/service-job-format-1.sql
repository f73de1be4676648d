BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('order','{"start": "https://example.com/docs/", "option_values": {"select": null, "remove": null, "whole_page": false, "actions": [], "include": ["links"]}, "scope_values": {"max_pages": 5, "include_paths": ["^/docs"], "exclude_paths": [], "whole_site": false, "under_start": true, "sitemap": true, "ignore_query": false, "ignore_robots": false}, "pace_values": {"concurrency": 4, "delay_ms": 1000}, "formats": ["markdown", "links"], "warnings": []}');
INSERT INTO "facts" VALUES('owner','"key:7692c3ad3540bb803c020b3a"');
INSERT INTO "facts" VALUES('expires','4102444800');
INSERT INTO "facts" VALUES('status','"completed"');
CREATE TABLE files (path TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (path, digest));
CREATE TABLE pages (
    input TEXT NOT NULL UNIQUE,
    depth INTEGER NOT NULL,
    shape TEXT,
    outcome TEXT,          -- NULL while it waits its turn in this run
    error TEXT,
    transient INTEGER NOT NULL DEFAULT 0,
    position INTEGER,      -- the order in which pages were first stored
    digest TEXT,           -- NULL unless a page is stored
    content TEXT,
    copy_of TEXT,          -- for a duplicate, the content that another row has
    final_url TEXT,
    revalidation TEXT,
    path TEXT UNIQUE
);
INSERT INTO "pages" VALUES('https://example.com/docs/',0,NULL,'new',NULL,0,1,'2309d8dd1d4e86cdcb19ba471a50b13ea0bcca4a667edf88e912eb0f9b42e219 Siting the mast',NULL,NULL,'https://example.com/docs/',NULL,NULL);
CREATE TABLE records (position INTEGER PRIMARY KEY AUTOINCREMENT, page BLOB NOT NULL);
INSERT INTO "records" VALUES(1,X'78018D52D16EA33010FC158BE7A8044A69D2DFE8BD9D2AB4D80BB6CEAC91BD84A2A8FFDE75C2A9B9B77B9CF1787666B5D76289BE785385659ED35B59E2274CB3C7271DA6D2049DCAE2A08AC111F8EE7F94ECD863F67B77EC68546C514D9038BBF49B77941F69F15EF004F18F092B65F9AF5DA7120399A402A93023A9318685CC41ADE8BD82153635C430DD6C2D9A110F2A0541C0376A75645444D0169372AC16B2C2604473FF86178C9B4ACEA09229B72F111CA901BC4F325AC0685939E26C8A6A5888D03FE5F01C17D2C06824ADC8934C2EE6A5F72E498E9F4E1E685C607C686930E9E866762117DDAB27C7D8114C0FBA1522C9C692887E7F64F3182E48403A6BAEC5846C431E54E84052232711950046E28EB739EB0AC64F2E2D4F3E3F260BF54B9BE9FAF9783627632AD3E0A9D546F7D5B987E6B58297635F3D231C7BADA181B67D45339C4E78AE6AEC8FC3B96F6AACAB7376BB40DCC46B6FF03745DCCF62A7076459BEE980FF91DE322637CA19FDF08971BED7FD127B696A43CCF89A610A4BD4D8F51B63E6EAA6157296CD765A2EE2C15D0A47B87FFBFA0663CAEE95');
CREATE INDEX waiting ON pages (depth) WHERE outcome IS NULL;
CREATE INDEX shapes ON pages (shape) WHERE shape IS NOT NULL;
CREATE INDEX positions ON pages (position);
CREATE INDEX contents ON pages (content) WHERE content IS NOT NULL;
CREATE INDEX final_urls ON pages (final_url) WHERE final_url IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('records',1);
COMMIT;
PRAGMA user_version = 1;
