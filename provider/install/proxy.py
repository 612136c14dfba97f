"""QGIS's proxy, as the variables that pip and uv read."""

from urllib.parse import quote, urlsplit

from qgis.core import QgsNetworkAccessManager
from qgis.PyQt.QtNetwork import QNetworkProxy


def proxy_variables() -> dict[str, str]:
    """Empty where QGIS uses none or the system's, which they find for themselves."""
    network = QgsNetworkAccessManager.instance()
    network.setupDefaultProxyAndCache()  # this thread's manager may predate the settings
    proxy = network.fallbackProxy()
    if not proxy.hostName() or proxy.type() == QNetworkProxy.ProxyType.DefaultProxy:
        return {}
    scheme = "socks5h" if proxy.type() == QNetworkProxy.ProxyType.Socks5Proxy else "http"
    login = f"{quote(proxy.user(), '')}:{quote(proxy.password(), '')}@" if proxy.user() else ""
    address = f"{scheme}://{login}{proxy.hostName()}:{proxy.port()}"
    direct = (urlsplit(url).hostname or url for url in network.noProxyList() if url)
    variables = {"http_proxy": address, "https_proxy": address, "no_proxy": ",".join(direct)}
    return variables | {name.upper(): text for name, text in variables.items()}
