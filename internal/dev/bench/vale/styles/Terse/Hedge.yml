extends: existence
message: "hedge: %s"
level: error
ignorecase: true
tokens: [probably, seems, might, basically, simply, just, really, actually]
