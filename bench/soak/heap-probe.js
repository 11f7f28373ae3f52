// Loaded into the daemon, to tell the soak what /proc cannot. It forces no collection.
process.on("message", () => process.send(process.memoryUsage()));
process.channel.unref();
