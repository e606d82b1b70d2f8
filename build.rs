#[path = "src/shm/fingerprint.rs"]
mod fingerprint;
#[path = "src/os/platform.rs"]
mod platform;
#[path = "src/ext/zend/signatures.rs"]
mod signatures;

fn main() {
    let setting = |name: &str| std::env::var(format!("CARGO_CFG_TARGET_{}", name.to_uppercase()));
    if let Some(cause) = platform::refusal(|name| setting(name).unwrap_or_default()) {
        return println!("cargo::error={cause}");
    }
    fingerprint::INPUTS.iter().for_each(|input| println!("cargo:rerun-if-changed={input}"));
    let target = std::env::var("TARGET").expect("Cargo names the target");
    let fingerprint = fingerprint::of_sources(".".as_ref(), &target).expect("the sources can be read");
    println!("cargo:rustc-env=PREHEAT_FINGERPRINT={fingerprint}");
    // PHP unloads extensions at shutdown, while a helper thread may still be inside a connect.
    println!("cargo:rustc-cdylib-link-arg=-Wl,-z,nodelete");
    if setting("env").is_ok_and(|name| name == "musl") {
        // Panics need an unwinder. Rust would take it from libgcc_s, which Alpine installs only on request.
        println!("cargo:rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
        let mut build = cc::Build::new();
        build.file("src/os/compare.c").link_lib_modifier("+whole-archive").compile("preheat_compare");
    }
    if std::env::var_os("CARGO_FEATURE_PHP").is_some() {
        compile_against_php(&[
            "src/ext/codec/serializer_lock.c",
            "src/ext/traffic/regex.c",
            "src/ext/zend/memory.c",
            "src/ext/zend/stack.c",
        ]);
    }
}

fn compile_against_php(sources: &[&str]) {
    // The variables by which ext-php-rs picks its PHP: both must be built against the same one.
    for variable in ["PATH", "PHP", "PHP_CONFIG"] {
        println!("cargo:rerun-if-env-changed={variable}");
    }
    let php_config = std::env::var_os("PHP_CONFIG").unwrap_or("php-config".into());
    let output = std::process::Command::new(php_config).arg("--includes").output().expect("php-config runs");
    let includes = String::from_utf8_lossy(&output.stdout);
    let mut build = cc::Build::new();
    build.files(sources).flags(includes.split_whitespace()).define("_GNU_SOURCE", None).warnings(false);
    build.compile("preheat_c");

    // Only compiled, not linked. As system headers, PHP's own give no warnings.
    let checks = format!("{}/signatures.c", std::env::var("OUT_DIR").expect("Cargo names a folder"));
    std::fs::write(&checks, signatures::checks("src/ext".as_ref(), sources)).expect("it can be written");
    let includes = includes.split_whitespace().map(|flag| flag.replacen("-I", "-isystem", 1));
    let mut build = cc::Build::new();
    build.file(checks).include(".").flags(includes).define("_GNU_SOURCE", None).extra_warnings(false);
    build.compile_intermediates();
}
