extends: existence
message: "filler: %s"
level: error
ignorecase: true
tokens: [based on, i think, note that, it is important, it looks like, in order to, as requested, let me, please]
