fn main() {
    if let Err(error) = pkg_config::Config::new().atleast_version(env!("CARGO_PKG_VERSION")).probe("chnative")
    {
        panic!("libchnative must be installed where pkg-config finds it:{error}");
    }
}
