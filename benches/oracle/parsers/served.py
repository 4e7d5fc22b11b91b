"""The oracles that are programs in `programs/`: each function gives the command that starts one."""

from typing import Final

from benches.oracle.parsers.server import Server
from benches.oracle.parsers.tools import PROGRAMS, Command, built, installed, on_path

#: One compiler thread and a small heap: several of these may run at once.
JAVA: Final = ("java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xss16m", "-Xmx1g")


@Server
def babel() -> Command:
    return "node", PROGRAMS / "parse.js", installed("node_modules/@babel/parser").parents[1]


@Server
def ruby() -> Command:
    return "ruby", "-W0", PROGRAMS / "parse.rb"


@Server
def php() -> Command:
    return "php", PROGRAMS / "parse.php"


@Server
def elixir() -> Command:
    return "elixir", PROGRAMS / "parse.exs"


@Server
def r() -> Command:
    return "Rscript", "--vanilla", PROGRAMS / "parse.R"


@Server
def go() -> Command:
    return [built("parse.go", ("go", "build", "parse.go")) / "parse"]


@Server
def java() -> Command:
    on_path("javac")  # A runtime alone has no parser.
    return *JAVA, PROGRAMS / "ParseJava.java"


@Server
def kotlin() -> Command:
    jars = installed("jars/kotlin-compiler-*.jar").with_name("*")
    return *JAVA, "-cp", jars, PROGRAMS / "ParseKotlin.java"


@Server
def scala() -> Command:
    jars = installed("jars/scala3-compiler_*.jar").with_name("*")
    compiler = (*JAVA, "-cp", jars, "dotty.tools.dotc.Main", "-usejavacp")
    classes = built("ParseScala.scala", (*compiler, "ParseScala.scala"))
    return *JAVA, "-cp", f"{classes}:{jars}", "parseScala"


@Server
def csharp() -> Command:
    """Runs with the settings and the Roslyn libraries of the SDK's own compiler."""
    dotnet = installed("conda/lib/dotnet/dotnet")
    roslyn = installed("conda/lib/dotnet/sdk/*/Roslyn/bincore")
    system = installed("conda/lib/dotnet/packs/Microsoft.NETCore.App.Ref/*/ref/*")
    libraries = [roslyn / f"Microsoft.CodeAnalysis{part}.dll" for part in ("", ".CSharp")]
    references = [f"-r:{library}" for library in (*sorted(system.glob("*.dll")), *libraries)]
    # Without this, .NET needs a system ICU of a version that it knows.
    host = ("env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", dotnet, "exec")
    compiler = (*host, roslyn / "csc.dll", "-out:parse.dll", *references)
    folder = built("Parse.cs", (*compiler, "Parse.cs"))
    settings = roslyn / "csc.runtimeconfig.json"
    return *host, "--runtimeconfig", settings, folder / "parse.dll", roslyn


@Server
def haskell() -> Command:
    """GHC's API changes with each release, so only Debian 12's will do."""
    compiler = ("ghc-9.0.2", "-dynamic", "-package", "ghc", "-o", "parse", "Parse.hs")
    return [built("Parse.hs", compiler) / "parse"]


@Server
def zig() -> Command:
    compiler = (installed("conda/bin/zig"), "build-exe", "parse.zig")
    return [built("parse.zig", compiler) / "parse"]


@Server
def swift() -> Command:
    """Swift comes from a later Debian in a folder, so it runs with that system's own libraries."""
    frontend = installed("debian/usr/libexec/swift/bin/swift-frontend")
    loader = installed("debian/usr/lib/*-linux-gnu/ld-linux-*.so.*")
    system, home = installed("debian"), installed("debian/usr/libexec/swift/lib/swift")
    folders = (home / "host", home / "linux", loader.parent)
    load = (loader, "--library-path", ":".join(map(str, folders)))
    places = ("-sdk", system, "-resource-dir", home, "-I", home / "host")
    compiler = (*load, frontend, "-frontend", "-c", "-O", *places, "parse.swift", "-o", "parse.o")
    libraries = [f"-L{folder}" for folder in folders] + [f"-Wl,-rpath-link,{load[2]}"]
    libraries += ["-lswiftCore", "-lswiftGlibc", "-lSwiftSyntax", "-lSwiftParser"]
    start = installed("debian/usr/libexec/swift/lib/swift/linux/*/swiftrt.o")
    linker = ("gcc", f"--sysroot={system}", "-o", "parse", start, "parse.o", *libraries)
    # Swift otherwise seeds its hashes anew in each process.
    steady = ("env", "SWIFT_DETERMINISTIC_HASHING=1")
    return *steady, *load, built("parse.swift", compiler, linker) / "parse"
