# Right: in exec form the program is PID 1, and gets the stop signal itself.
FROM stopdrill-example:base
ENTRYPOINT ["stopdrill-target"]
CMD ["drain"]
