include(../embed.cmake)
embed(judge fixes/server.go fixes/server.js fixes/server.py)
