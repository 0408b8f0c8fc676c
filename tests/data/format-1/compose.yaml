services:
  api:
    image: api:1
    stop_grace_period: 1m30s
  db:
    image: postgres
