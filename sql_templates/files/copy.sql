COPY ({% include "files/select.sql" %}) TO {{ path | string }} (FORMAT {{ format }}, USE_TMP_FILE FALSE)
