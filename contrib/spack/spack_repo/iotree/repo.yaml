repo:
  namespace: iotree
  api: v2.0
