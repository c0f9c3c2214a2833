import { createRoot } from 'react-dom/client';

import { installServices } from './services/install';
import { Shell } from './Shell';

void installServices().then(() => createRoot(document.getElementById('reactRoot') as HTMLElement).render(<Shell />));
