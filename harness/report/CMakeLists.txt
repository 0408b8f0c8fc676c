include(../embed.cmake)
embed(report style.css)
