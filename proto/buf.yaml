version: v2
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_RPC
    - COMMENT_SERVICE
breaking:
  use:
    - FILE
    - WIRE_JSON
  # Since the baseline, two settings became `optional` and one was reserved. WIRE_JSON allows that.
  ignore_only:
    FIELD_NO_DELETE: [dos_proto/v1/competition.proto]
    FIELD_SAME_CARDINALITY: [dos_proto/v1/competition.proto]
