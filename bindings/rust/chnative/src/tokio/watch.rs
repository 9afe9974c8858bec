use std::io;
use std::task::Poll;
use std::time::Duration;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::{task, time};

use crate::handle::Step;
use crate::{Error, Result, sys};

/// Waits for a connection. It is only ever held beside a `&mut` borrow of that connection.
#[derive(Clone, Copy)]
pub(super) struct Watch(pub(super) *const sys::chn_conn);

// SAFETY: the borrow moves with it, and only `&mut` methods use it.
unsafe impl Send for Watch {}

impl Watch {
    pub(super) async fn drive<T>(self, mut step: impl FnMut() -> Step<T>) -> Result<T> {
        // A fast server never makes a task wait, so other tasks need this turn.
        task::coop::consume_budget().await;
        loop {
            if let Poll::Ready(value) = step()? {
                return Ok(value);
            }
            self.wait().await?;
        }
    }

    pub(super) async fn wait(self) -> Result<()> {
        self.wait_for_descriptor().await.map_err(|error| Error::local(sys::CHN_ERR_NETWORK, error))
    }

    async fn wait_for_descriptor(self) -> io::Result<()> {
        let (mut descriptor, mut wants, mut timeout_ms) = (-1, 0, -1);
        // SAFETY: the connection is live, and its descriptor stays open until the next call on it.
        unsafe { sys::chn_conn_watch(self.0, &mut descriptor, &mut wants, &mut timeout_ms) };
        match u64::try_from(timeout_ms) {
            Ok(0) => task::yield_now().await,
            Ok(limit) => {
                time::timeout(Duration::from_millis(limit), ready(descriptor, wants))
                    .await
                    .unwrap_or(Ok(()))?;
            }
            Err(_) => ready(descriptor, wants).await?,
        }
        Ok(())
    }
}

/// Registers anew for each wait, since the descriptor may be closed by any call.
async fn ready(descriptor: i32, wants: i32) -> io::Result<()> {
    let interest = match wants {
        _ if descriptor < 0 => return std::future::pending().await,
        sys::CHN_WANT_READ => Interest::READABLE,
        sys::CHN_WANT_WRITE => Interest::WRITABLE,
        _ => Interest::READABLE | Interest::WRITABLE,
    };
    // SAFETY: no call can close the descriptor while this future borrows the connection.
    let registered = unsafe { AsyncFd::register_with_interest(descriptor, interest) }?;
    registered.ready(interest | Interest::ERROR).await.map(drop)
}
