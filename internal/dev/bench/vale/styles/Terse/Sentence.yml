extends: occurrence
message: "long sentence: %d words"
level: error
scope: sentence
max: 30
token: '\b(\w+)\b'
