//! The tokens of a file that Zig's own parser accepts, without doc comments.
//! They decide the tree, since no rule of the grammar reads the spacing but to refuse it.
const std = @import("std");

fn digest(arena: std.mem.Allocator, path: []const u8) !?u64 {
    const text = try std.fs.cwd().readFileAllocOptions(arena, path, 1 << 26, null, .of(u8), 0);
    const tree = try std.zig.Ast.parse(arena, text, .zig);
    if (tree.errors.len > 0) return null;
    var hash = std.hash.Wyhash.init(0);
    for (tree.tokens.items(.tag), 0..) |tag, index| {
        if (tag == .doc_comment or tag == .container_doc_comment) continue;
        hash.update(tree.tokenSlice(@intCast(index)));
        hash.update("\x00");
    }
    return hash.final();
}

pub fn main() !void {
    var buffer: [std.fs.max_path_bytes]u8 = undefined;
    var paths = std.fs.File.stdin().readerStreaming(&buffer);
    var answers = std.fs.File.stdout().writerStreaming(&.{});
    while (try paths.interface.takeDelimiter('\n')) |path| {
        var arena = std.heap.ArenaAllocator.init(std.heap.page_allocator);
        defer arena.deinit();
        if (try digest(arena.allocator(), path)) |found| {
            try answers.interface.print("{x}\n", .{found});
        } else {
            try answers.interface.writeAll("!\n");
        }
    }
}
